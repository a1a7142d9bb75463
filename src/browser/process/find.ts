import { accessSync, constants, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { environmentError } from '../../util/errors.ts';

/** The machine to search. A parameter, so that every system's locations are tested on any one. */
export interface Machine {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
  /** The folder that holds /usr, /opt and /Applications. */
  root: string;
}

const thisMachine = (): Machine => ({ platform: process.platform, env: process.env, home: homedir(), root: '/' });

const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];
const CHROMES = ['google-chrome-unstable', 'google-chrome-beta', 'google-chrome', 'google-chrome-stable'];
const BROWSERS = ['chromium', 'chromium-browser', ...CHROMES];
const INSTALL_COMMANDS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install --cask google-chrome',
  win32: 'winget install Google.Chrome',
};

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A path stands for itself, and a bare name for its place in each folder of PATH. */
function locate(name: string, { platform, env }: Machine): string[] {
  if (/[\\/]/.test(name)) return [resolve(name)];
  const [delimiter, file] = platform === 'win32' ? [';', name.replace(/(\.exe)?$/i, '.exe')] : [':', name];
  return (env.PATH ?? '').split(delimiter).flatMap((folder) => (folder ? join(folder, file) : []));
}

function installed(headed: boolean, { platform, env, home, root }: Machine): { chrome: string[]; edge: string[] } {
  if (platform === 'darwin') {
    const app = (name: string): string[] =>
      [root, home].map((folder) => join(folder, 'Applications', `${name}.app`, 'Contents', 'MacOS', name));
    const chromes = ['Google Chrome Canary', 'Google Chrome Dev', 'Google Chrome Beta', 'Chromium', 'Google Chrome'];
    return { chrome: chromes.flatMap(app), edge: app('Microsoft Edge') };
  }
  if (platform === 'win32') {
    const roots = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].flatMap((name) => env[name] ?? []);
    const app = (name: string, file: string): string[] => roots.map((each) => join(each, name, 'Application', file));
    const chromes = ['Google/Chrome SxS', 'Google/Chrome Dev', 'Google/Chrome Beta', 'Chromium', 'Google/Chrome'];
    return { chrome: chromes.flatMap((name) => app(name, 'chrome.exe')), edge: app('Microsoft/Edge', 'msedge.exe') };
  }
  const shells = headed ? [] : ['usr/bin/chromium-headless-shell'];
  const chromes = [...shells, 'usr/bin/chromium', 'opt/google/chrome/chrome', 'snap/bin/chromium'];
  return { chrome: chromes.map((file) => join(root, file)), edge: [join(root, 'opt/microsoft/msedge/msedge')] };
}

/** The entries of a folder whose names start with `prefix`, highest version first. */
function versionsIn(folder: string, prefix = ''): string[] {
  try {
    const names = readdirSync(folder).filter((name) => name.startsWith(prefix));
    return names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** What Playwright and Puppeteer have downloaded. */
function downloaded(headed: boolean, { platform, env, home }: Machine): string[] {
  const caches: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, 'Library', 'Caches'),
    win32: env.LOCALAPPDATA,
  };
  const cache = caches[platform] ?? (env.XDG_CACHE_HOME || join(home, '.cache'));
  const playwright = env.PLAYWRIGHT_BROWSERS_PATH || join(cache, 'ms-playwright');
  const puppeteer = env.PUPPETEER_CACHE_DIR || join(home, '.cache', 'puppeteer');
  const builds = [
    ...(headed ? [] : versionsIn(playwright, 'chromium_headless_shell-')),
    ...versionsIn(playwright, 'chromium-'),
    ...(headed ? [] : versionsIn(join(puppeteer, 'chrome-headless-shell'))),
    ...versionsIn(join(puppeteer, 'chrome')),
  ];
  const mac = 'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing';
  const files = ['chrome-headless-shell', 'chrome-headless-shell.exe', 'headless_shell', 'chrome', 'chrome.exe', mac];
  return builds.flatMap((build) => versionsIn(build)).flatMap((folder) => files.map((file) => join(folder, file)));
}

/**
 * The named browser, or every browser on the machine, best first. The headless shell comes before the full browser,
 * since its contexts cost a fifth.
 */
export function findBrowsers(
  named: string | undefined,
  headed: boolean,
  machine: Machine = thisMachine(),
): [string, ...string[]] {
  const all = (names: string[]): string[] => names.flatMap((name) => locate(name, machine));
  if (named) {
    const found = all([named]).find(isExecutable);
    if (found) return [found];
    throw environmentError(
      'browser_not_found',
      `There is no browser at "${named}". Check --executable-path, WEBMCP_PROOF_BROWSER and the config.`,
    );
  }
  const { CHROME_BIN } = machine.env;
  const { chrome, edge } = installed(headed, machine);
  const files = [
    ...all([...(CHROME_BIN ? [CHROME_BIN] : []), ...(headed ? [] : SHELLS), ...BROWSERS]),
    ...chrome,
    ...downloaded(headed, machine),
    ...all(['microsoft-edge']),
    ...edge,
  ].filter(isExecutable);
  const targets = files.map((file) => realpathSync(file));
  const [first, ...others] = files.filter((_, at) => targets.indexOf(targets[at] as string) === at);
  if (first) return [first, ...others];
  const install = INSTALL_COMMANDS[machine.platform] ?? 'npx playwright-core install --with-deps chromium';
  throw environmentError(
    'browser_not_found',
    `No Chromium, Chrome or Edge was found. Install one (${install}), or name yours with --executable-path.`,
  );
}

import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { environmentError } from '../../util/errors.ts';

const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];
const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome-unstable', 'google-chrome-beta', 'google-chrome'];

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function onPath(names: readonly string[]): string[] {
  const ending = process.platform === 'win32' ? '.exe' : '';
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name.replace(/(\.exe)?$/, ending))));
}

function usualPlaces(headed: boolean): string[] {
  if (process.platform === 'darwin') {
    const apps = ['Google Chrome Canary', 'Google Chrome Dev', 'Google Chrome Beta', 'Chromium', 'Google Chrome'];
    const roots = ['/Applications', join(homedir(), 'Applications')];
    return apps.flatMap((app) => roots.map((root) => join(root, `${app}.app`, 'Contents', 'MacOS', app)));
  }
  if (process.platform === 'win32') {
    const apps = ['Google/Chrome SxS', 'Google/Chrome Dev', 'Google/Chrome Beta', 'Chromium', 'Google/Chrome'];
    const roots = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].flatMap((name) => process.env[name] ?? []);
    return apps.flatMap((app) => roots.map((root) => join(root, app, 'Application', 'chrome.exe')));
  }
  const shells = headed ? [] : ['/usr/bin/chromium-headless-shell'];
  return [...shells, '/usr/bin/chromium', '/opt/google/chrome/chrome', '/snap/bin/chromium'];
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  } catch {
    return [];
  }
}

/** What `playwright install chromium` has left in its cache, newest first. */
function playwrightBuilds(headed: boolean): string[] {
  const caches: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), 'Library', 'Caches'),
    win32: process.env.LOCALAPPDATA,
  };
  const cache = caches[process.platform] ?? process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const root = process.env.PLAYWRIGHT_BROWSERS_PATH ?? join(cache, 'ms-playwright');
  const mac = 'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing';
  const programs = ['chrome-headless-shell', 'chrome-headless-shell.exe', 'chrome', 'chrome.exe', mac];
  return (headed ? ['chromium-'] : ['chromium_headless_shell-', 'chromium-'])
    .flatMap((prefix) => entriesOf(root).filter((build) => build.startsWith(prefix)))
    .flatMap((build) => entriesOf(join(root, build)).map((folder) => join(root, build, folder)))
    .flatMap((folder) => programs.map((program) => join(folder, program)));
}

function installHint(): string {
  const commands: Partial<Record<NodeJS.Platform, string>> = {
    darwin: 'brew install --cask google-chrome',
    win32: 'winget install Google.Chrome',
  };
  return commands[process.platform] ?? 'sudo apt-get install chromium chromium-headless-shell';
}

/** The named browser, or the best one here. The headless shell comes first: its contexts cost a fifth. */
export function findBrowser(named: string | undefined, headed: boolean): string {
  if (named) {
    const found = (/[\\/]/.test(named) ? [resolve(named)] : onPath([named])).find(isProgram);
    if (found) return found;
    throw environmentError(
      'browser_not_found',
      `There is no browser at "${named}". Check --executable-path, WEBMCP_PROOF_BROWSER and the config.`,
    );
  }
  const found =
    [...onPath(headed ? BROWSERS : [...SHELLS, ...BROWSERS]), ...usualPlaces(headed)].find(isProgram) ??
    playwrightBuilds(headed).find(isProgram);
  if (found) return found;
  throw environmentError(
    'browser_not_found',
    `No Chromium or Chrome was found. Install one (${installHint()}), or name yours with --executable-path.`,
  );
}

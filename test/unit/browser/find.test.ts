import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowsers } from '../../../src/browser/process/find.ts';

/** A machine with these executables. The values of `env` are paths from its root. */
function machine(platform, files, env = {}) {
  const root = mkdtempSync(join(tmpdir(), 'machine-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), '', { mode: 0o755 });
  }
  const paths = Object.fromEntries(Object.entries(env).map(([name, path]) => [name, join(root, path)]));
  const find = (named, headed = false) =>
    findBrowsers(named, headed, { platform, env: paths, home: join(root, 'home'), root }).map((file) =>
      relative(root, file).replaceAll('\\', '/'),
    );
  return { root, find };
}

const FOR_TESTING = 'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing';

test.each([
  [
    'linux',
    { CHROME_BIN: 'mine/chrome' },
    [
      'mine/chrome',
      'usr/bin/chromium-headless-shell',
      'opt/google/chrome/chrome',
      'home/.cache/ms-playwright/chromium-1200/chrome-linux64/chrome',
      'home/.cache/ms-playwright/chromium-999/chrome-linux/chrome',
      'home/.cache/puppeteer/chrome-headless-shell/linux-156.0.1.2/chrome-headless-shell-linux64/chrome-headless-shell',
      'home/.cache/puppeteer/chrome/linux-156.0.1.2/chrome-linux64/chrome',
      'opt/microsoft/msedge/msedge',
    ],
  ],
  [
    'darwin',
    { PUPPETEER_CACHE_DIR: 'cache' },
    [
      'home/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      `home/Library/Caches/ms-playwright/chromium-1200/chrome-mac-arm64/${FOR_TESTING}`,
      `cache/chrome/mac_arm-156.0.1.2/chrome-mac-arm64/${FOR_TESTING}`,
      'Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge',
    ],
  ],
  [
    'win32',
    { PATH: 'bin', LOCALAPPDATA: 'local', PROGRAMFILES: 'Program Files', 'PROGRAMFILES(X86)': 'Program Files (x86)' },
    [
      'bin/chromium.exe',
      'Program Files/Google/Chrome/Application/chrome.exe',
      'local/ms-playwright/chromium_headless_shell-1200/chrome-headless-shell-win64/chrome-headless-shell.exe',
      'home/.cache/puppeteer/chrome/win64-156.0.1.2/chrome-win64/chrome.exe',
      'Program Files (x86)/Microsoft/Edge/Application/msedge.exe',
    ],
  ],
])('on %s every browser is found, best first', (platform, env, files) => {
  const { find } = machine(platform, files, env);
  expect(find()).toEqual(files);
  expect(find(undefined, true)).toEqual(files.filter((file) => !file.includes('headless')));
});

test.skipIf(process.platform === 'win32')('a browser with two names is tried once', () => {
  const { root, find } = machine('linux', ['usr/bin/chromium'], { PATH: 'bin', CHROME_BIN: 'gone' });
  symlinkSync(join(root, 'usr/bin'), join(root, 'bin'));
  expect(find()).toEqual(['bin/chromium']);
});

test('a named browser is never replaced by another', () => {
  const { find } = machine('win32', ['bin/chromium.exe', 'bin/msedge.exe'], { PATH: 'bin' });
  expect(find('msedge')).toEqual(['bin/msedge.exe']);
  expect(() => find('brave')).toThrow('There is no browser at "brave"');
  expect(() => machine('win32', []).find()).toThrow('winget install');
});

// Makes a fresh clone ready: dependencies, the build, and a browser if there is none. It imports no package.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const say = (text) => console.error(text);
const succeeds = (command, args, options) => spawnSync(command, args, { stdio: 'ignore', ...options }).status === 0;
const run = (command, args, options) => succeeds(command, args, { stdio: ['ignore', 2, 2], ...options });
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function stop(message) {
  say(`✗ ${message}`);
  process.exit(3);
}

/** Why tools cannot be called here, or undefined. */
function browserProblem() {
  const { stdout, stderr } = spawnSync(process.execPath, ['dist/cli.js', '--json', 'doctor'], { encoding: 'utf8' });
  const answer = stdout ? JSON.parse(stdout) : { error: stderr };
  return answer.success ? undefined : answer;
}

function installBrowser() {
  const packages = ['chromium', 'chromium-headless-shell'];
  const debian = process.platform === 'linux' && succeeds('grep', ['-q', '^ID=debian', '/etc/os-release']);
  if (!debian) {
    say("No browser was found. Downloading Chromium into Playwright's cache.");
    if (run(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium'])) return;
    stop('Chromium could not be downloaded. Run: npx playwright-core install --with-deps chromium');
  }
  const asRoot = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
  const [command, ...first] = process.getuid() === 0 ? asRoot : ['sudo', '-n', ...asRoot];
  if (succeeds(command, [...first, '--version'])) {
    say(`No browser was found. Installing Debian's ${packages.join(' and ')}.`);
    run(command, [...first, 'update']);
    if (run(command, [...first, 'install', '-y', ...packages], { stdio: ['ignore', 'ignore', 2] })) return;
  }
  stop(`There is no browser, and none could be installed. Run: sudo apt-get install ${packages.join(' ')}`);
}

// npm writes this file last, so it also tells of an install that was cut off.
if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  say('Installing dependencies.');
  // On Windows npm is a batch file, which only a shell can start.
  const options = { shell: process.platform === 'win32' };
  if (!run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], options))
    stop('npm ci failed.');
}
if (!run(process.execPath, ['scripts/build.mjs'])) stop('The build failed.');

let problem = browserProblem();
if (problem?.code === 'browser_not_found' && !process.env.WEBMCP_PROOF_BROWSER) {
  installBrowser();
  problem = browserProblem();
}
if (problem) stop(problem.error);

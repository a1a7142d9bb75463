import { execFileSync } from 'node:child_process';
import { CLI, project } from '../support/project.ts';

/** A gate's command line for this script, or for our own CLI. */
export const node = (script: string) => `node -e "${script}"`;
export const cli = (line: string) => `node "${CLI}" ${line}`;
export const PASS = 'exit 0';

export function gitIn(dir: string, ...args: string[]) {
  const who = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...who, ...args], { cwd: dir, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** A project in a repository of its own, with everything committed. A list stands for `{ gates }`. */
export function repository(config, files = {}) {
  const made = project({ 'webmcp-proof.config.json': Array.isArray(config) ? { gates: config } : config, ...files });
  const git = (...args: string[]) => gitIn(made.dir, ...args);
  const commit = () => {
    git('add', '--all');
    git('commit', '--quiet', '--message', 'A change');
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet');
  return {
    ...made,
    git,
    commit,
    first: commit(),
    verify: (args = [], options = {}) => made.json(['verify', ...args], options),
    check: (args = [], options = {}) => made.json(['evidence', 'check', ...args], options),
    evidence: () => JSON.parse(made.read('evidence/latest/verification.json')),
  };
}

export function junit(...cases: string[]) {
  return `<?xml version="1.0"?><testsuites><testsuite name="all">${cases.join('')}</testsuite></testsuites>`;
}

export const testcase = (name: string, inner = '') => `<testcase classname="cart" name="${name}">${inner}</testcase>`;

/** A gate that writes the JUnit file `NAME.xml`, from the committed `NAME.in`. */
export const junitGate = (name: string, then = '') => ({
  name,
  run: node(`fs.writeFileSync('${name}.xml', fs.readFileSync('${name}.in'));${then}`),
  junit: `${name}.xml`,
});

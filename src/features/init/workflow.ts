import { join } from 'node:path';
import { stringify } from 'yaml';
import { pathExists } from '../../util/files.ts';
import { type PackageManager, packageManagerOf } from '../../util/package-manager.ts';
import { commandLine } from '../../util/text.ts';
import { scriptsOf } from './server.ts';
import { FILES } from './templates.ts';

/** The bin that the project has installed. `npx` would fetch any package of that name if there were none. */
const BIN = 'node_modules/.bin/webmcp-proof';

const INSTALL: Record<PackageManager, string> = {
  npm: 'npm ci',
  pnpm: 'corepack enable && pnpm install --frozen-lockfile',
  yarn: 'corepack enable && yarn install --frozen-lockfile',
  bun: 'npm install --global bun && bun install --frozen-lockfile',
};

export interface WorkflowOptions {
  /** The project's config, from its folder. */
  configFile?: string;
  checkArguments: string[];
}

export function workflow(dir: string, { configFile = FILES.config, checkArguments }: WorkflowOptions): string {
  const manager = packageManagerOf(dir);
  // `npm ci` fails without a lock file.
  const install = manager === 'npm' && !pathExists(join(dir, 'package-lock.json')) ? 'npm install' : INSTALL[manager];
  const build = scriptsOf(dir).build ? `\n      - run: ${manager} run build` : '';
  const config = configFile.startsWith('webmcp-proof.config.') ? [] : ['--config', configFile.replaceAll('\\', '/')];
  const run = (line: string, more: string[] = []): string =>
    stringify(commandLine([BIN, ...line.split(' '), ...more, ...config], 'linux'), { lineWidth: 0 }).trimEnd();
  const ifReady = `if: \${{ !cancelled() && steps.doctor.outcome == 'success' }}`;
  return `# Needs webmcp-proof among the devDependencies, and a config that starts or reaches the site.
name: webmcp-proof
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tools:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      # The runner's Chromium has no usable sandbox, and its Chrome has.
      WEBMCP_PROOF_BROWSER: google-chrome
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: ${install}${build}
      # Starts the browser and calls a sample tool.
      - run: ${run('doctor')}
        id: doctor
      - run: ${run('test --reporter junit --output-dir reports')}
      - run: ${run(`contract diff ${FILES.contract}`)}
        ${ifReady}
      - run: ${run('check --reporter sarif --output-dir reports', checkArguments)}
        ${ifReady}
      - uses: actions/upload-artifact@v7
        ${ifReady}
        with:
          name: webmcp-proof
          path: reports
`;
}

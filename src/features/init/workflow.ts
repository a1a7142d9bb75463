// The GitHub workflow that runs the project's tests, contract and check.
import { readFileSync } from 'node:fs';
import { basename, posix } from 'node:path';
import type { Project } from '../../config/project/load.ts';
import { yamlText } from '../../config/write-yaml.ts';
import type { PackageManager } from '../../util/package-manager.ts';
import { commandLine, listOf } from '../../util/text.ts';
import { packageOf } from './package.ts';
import { FILES } from './templates.ts';

/** Each `exec` runs only an installed bin. A plain `npx` would fetch any package of that name if there were none. */
const MANAGERS: Record<PackageManager, { install: string; exec: string }> = {
  npm: { install: 'npm ci', exec: 'npx --no-install' },
  pnpm: { install: 'corepack enable && pnpm install --frozen-lockfile', exec: 'pnpm exec' },
  yarn: { install: 'corepack enable && yarn install --frozen-lockfile', exec: 'yarn run' },
  bun: { install: 'npm install --global bun && bun install --frozen-lockfile', exec: 'bun run' },
};

const HEADER = `# Needs webmcp-proof among the devDependencies, and a config that starts or reaches the site.
# It uses the runner's Chrome, because its Chromium has no usable sandbox.
`;
const SET_BY_RUNNER = /^(GITHUB_|RUNNER_|(CI|HOME|PATH|PWD|USER)$)/;

/** The variables without a default that the config reads, such as the password of its log-in. */
function variablesOf({ source }: Project): string[] {
  const text = source ? readFileSync(source.file, 'utf8').replace(/^\s*(#|\/\/).*/gm, '') : '';
  const names = text.match(/(?<=(?<!\$)\$\{env\.)\w+(?=\})/g) ?? [];
  return [...new Set(names)].filter((name) => !SET_BY_RUNNER.test(name));
}

/** `siteFlags` go to each command that opens the site. */
export function draftWorkflow(
  project: Project,
  siteFlags: string[],
  checkArguments: string[],
): { text: string; todo: string[] } {
  const { scripts, manager, folder, lockFolder, hasDependency } = packageOf(project.dir);
  const { install, exec } = MANAGERS[manager];
  const configFile = basename(project.source?.file ?? FILES.config);
  const config = configFile.startsWith('webmcp-proof.config.') ? [] : ['--config', configFile];
  const variables = variablesOf(project);
  const env = Object.fromEntries(variables.map((name) => [name, `\${{ secrets.${name} }}`]));
  const run = (line: string, more: string[] = []): object => ({
    run: `${exec} ${commandLine(['webmcp-proof', ...line.split(' '), ...more, ...config], 'linux')}`,
    ...(variables.length > 0 && { env }),
  });
  const ifReady = { if: "${{ !cancelled() && steps.doctor.outcome == 'success' }}" };
  const job = {
    'runs-on': 'ubuntu-latest',
    'timeout-minutes': 20,
    env: { WEBMCP_PROOF_BROWSER: 'google-chrome' },
    ...(folder && { defaults: { run: { 'working-directory': folder } } }),
    steps: [
      { uses: 'actions/checkout@v7', with: { 'persist-credentials': false } },
      { uses: 'actions/setup-node@v7', with: { 'node-version': 24 } },
      lockFolder === undefined
        ? { run: 'npm install' }
        : { run: install, ...(lockFolder !== folder && { 'working-directory': lockFolder || '.' }) },
      ...(scripts.build ? [{ run: `${manager} run build` }] : []),
      { ...run('doctor'), id: 'doctor' },
      run('test --reporter junit --output-dir reports', siteFlags),
      { ...run(`contract diff ${FILES.contract}`, siteFlags), ...ifReady },
      { ...run('check --reporter sarif --output-dir reports', [...checkArguments, ...siteFlags]), ...ifReady },
      {
        uses: 'actions/upload-artifact@v7',
        ...ifReady,
        with: { name: 'webmcp-proof', path: posix.join(folder, 'reports') },
      },
    ],
  };
  const workflow = {
    name: 'webmcp-proof',
    on: ['push', 'pull_request'],
    permissions: { contents: 'read' },
    jobs: { tools: job },
  };
  const todo = [
    !hasDependency && "add webmcp-proof to the project's devDependencies.",
    folder && 'move it to .github/workflows at the root of the repository. GitHub looks only there.',
    variables.length > 0 && `add ${listOf(variables)} to the repository's secrets.`,
  ];
  return {
    text: HEADER + yamlText(workflow),
    todo: todo.flatMap((line) => (line ? `${FILES.workflow}: ${line}` : [])),
  };
}

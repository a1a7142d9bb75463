import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { finishProject } from '../../../src/features/init/result.ts';
import { serverOf } from '../../../src/features/init/server.ts';
import { draftWorkflow } from '../../../src/features/init/workflow.ts';
import { project } from '../../support/project.ts';

function jobOf(files, { folder = '', config = '' } = {}) {
  const { dir, path } = project(files);
  execFileSync('git', ['init', '--quiet', dir]);
  const { text, todo } = draftWorkflow(
    { dir: path(folder), source: (config && { file: path(config) }) || undefined },
    [],
    [],
  );
  const job = parse(text).jobs.tools;
  return { ...job, todo, commands: job.steps.flatMap(({ run }) => run ?? []) };
}

test("the workflow uses the project's package manager, and keeps an odd config name whole", () => {
  const files = { 'pnpm-lock.yaml': '', 'package.json': { scripts: { build: 'vite build' } }, 'a #1.yaml': '' };
  expect(jobOf(files, { config: 'a #1.yaml' }).commands.slice(0, 3)).toEqual([
    'corepack enable && pnpm install --frozen-lockfile',
    'pnpm run build',
    "pnpm exec webmcp-proof doctor --config 'a #1.yaml'",
  ]);
  const bare = jobOf({ 'package.json': {} });
  expect(bare.commands.slice(0, 2)).toEqual(['npm install', 'npx --no-install webmcp-proof doctor']);
  expect(bare.todo).toEqual([expect.stringContaining('devDependencies')]);
});

test('in a monorepo it installs at the root, and runs in the package', () => {
  const root = {
    'yarn.lock': '',
    'package.json': { devDependencies: { 'webmcp-proof': '*' }, scripts: { build: 'x' } },
  };
  const { defaults, steps, todo } = jobOf({ ...root, 'apps/web/package.json': {} }, { folder: 'apps/web' });
  expect(defaults.run).toEqual({ 'working-directory': 'apps/web' });
  expect(steps.slice(2, 4)).toMatchObject([{ 'working-directory': '.' }, { run: 'yarn run webmcp-proof doctor' }]);
  expect(steps.at(-1).with.path).toBe('apps/web/reports');
  expect(todo).toEqual([expect.stringContaining('root of the repository')]);
});

test("the config's variables come from secrets, and reach only our own steps", () => {
  const config = 'webmcp-proof.config.yaml';
  const text = '# ${env.OLD}\nlogin: ["${env.SHOP_PASSWORD}", "${env.NAME:-ada}", "${env.HOME}", "$${env.TEXT}"]';
  const { steps, todo } = jobOf({ [config]: text }, { config });
  const env = { SHOP_PASSWORD: '${{ secrets.SHOP_PASSWORD }}' };
  expect(steps.filter(({ run }) => run).map((step) => step.env)).toEqual([undefined, env, env, env, env]);
  expect(todo.at(-1)).toContain('add SHOP_PASSWORD to');
});

test('a tool whose tests all failed on their first run counts as untested', () => {
  const tests = ['find answers', 'save answers', 'save refuses invalid input'].map((name) => ({ name }));
  const draft = {
    files: { finish: () => [] },
    suite: { tests, write() {} },
    tools: ['find', 'save'],
    untested: [],
    todo: [],
  };
  const failure = { message: 'It returned 2.' };
  expect(finishProject(draft, { failures: [failure, undefined, failure] }).untested).toMatchObject([{ tool: 'find' }]);
});

const VITE = { dev: 'vite', build: 'tsc && vite build', preview: 'vite preview' };

test.each([
  [VITE, true, 'npm run dev -- --host 127.0.0.1 --port ${PORT}'],
  [VITE, false, 'npm run build && npm run preview -- --host 127.0.0.1 --port ${PORT}'],
  [{ ...VITE, start: 'node server.js' }, false, 'npm run build && npm run start'],
  [{ dev: 'next dev', build: 'next build', start: 'next start' }, true, 'npm run dev'],
  [{ test: 'vitest' }, false, undefined],
])('the server for %j (development server: %s)', (scripts, isDevServer, command) => {
  const { dir } = project({ 'package.json': { scripts } });
  expect(serverOf(dir, 'http://127.0.0.1:5173/app', isDevServer)?.command).toBe(command);
});

test('without a script, server.js is the server', () => {
  expect(serverOf(project({ 'server.js': '' }).dir, 'http://127.0.0.1:5173/', false)?.command).toBe('node server.js');
});

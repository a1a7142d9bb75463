import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { serverOf } from '../../../src/features/init/server.ts';
import { workflow } from '../../../src/features/init/workflow.ts';
import { project } from '../../support/project.ts';

const commandsOf = (files, options = {}) =>
  parse(workflow(project(files).dir, { checkArguments: [], ...options })).jobs.tools.steps.flatMap(
    ({ run }) => run ?? [],
  );

test("the workflow uses the project's package manager, and keeps an odd config name whole", () => {
  const files = { 'pnpm-lock.yaml': '', 'package.json': { scripts: { build: 'vite build' } } };
  expect(commandsOf(files, { configFile: 'ci\\a: #1.yaml' }).slice(0, 3)).toEqual([
    'corepack enable && pnpm install --frozen-lockfile',
    'pnpm run build',
    "node_modules/.bin/webmcp-proof doctor --config 'ci/a: #1.yaml'",
  ]);
  expect(commandsOf({ 'package.json': {} }).slice(0, 2)).toEqual([
    'npm install',
    'node_modules/.bin/webmcp-proof doctor',
  ]);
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

import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { workflow } from '../../../src/features/init/templates.ts';

test("the workflow installs with the project's package manager, and keeps an odd config name whole", () => {
  const commands = parse(workflow('pnpm', 'ci\\a: #1.yaml')).jobs.tools.steps.flatMap(({ run }) => run ?? []);
  expect(commands.slice(0, 3)).toEqual([
    'corepack enable && pnpm install --frozen-lockfile',
    'npm run build --if-present',
    "node_modules/.bin/webmcp-proof doctor --config 'ci/a: #1.yaml'",
  ]);
});

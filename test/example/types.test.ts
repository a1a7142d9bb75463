import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ROOT } from '../support/project.ts';

test("the examples' JSDoc types fit the declarations that the package ships", () => {
  const args = ['node_modules/typescript/bin/tsc', '-p', 'examples'];
  expect(spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testsOf } from '../../src/features/suite/result.ts';
import { readRun } from '../../src/runtime/run-file.ts';
import { browserBinaries } from '../support/browsers.ts';
import { shop } from './shop.ts';
import { config, installed, playwright, runFiles, spec } from './support.ts';

const [shell, full = shell] = browserBinaries();

function use(url, executablePath) {
  const cookie = { name: 'session', value: 'planted0cookie0value', domain: '127.0.0.1', path: '/', expires: -1 };
  const origin = { origin: new URL(url).origin, localStorage: [{ name: 'token', value: 'planted-local-token' }] };
  return {
    baseURL: url,
    storageState: { cookies: [cookie], origins: [origin] },
    extraHTTPHeaders: { 'X-Preview': 'on' },
    launchOptions: { executablePath, args: ['--user-agent=their-agent', '--enable-features=Other'] },
  };
}

test('the fixture and its matchers hold, and fail where they must', async () => {
  const { url } = await shop();
  const made = installed({
    'package.json': { type: 'module' },
    'webmcp-proof.config.json': { reads: ['POST /api/search'] },
    'playwright.config.js': config(use(url, full)),
    'e2e/shop.spec.ts': spec('passing.spec.ts'),
  });
  const { code, output, errors, titles } = await playwright(made);
  expect(errors).toEqual({});
  expect(code, output).toBe(0);
  expect(titles).toHaveLength(10);
  const [file] = runFiles(made);
  expect(testsOf(await readRun(file)).map(({ status }) => status)).toEqual(Array(9).fill('passed'));
  expect(readFileSync(file, 'utf8')).not.toContain('planted');
}, 400_000);

test('failures point at their line and reach the run files, in a CommonJS project', async () => {
  const { url } = await shop();
  const made = installed({
    'package.json': {},
    'playwright.config.mjs': config(use(url, shell)),
    'e2e/shop.spec.ts': spec('failing.spec.ts'),
  });
  const { code, output, errors } = await playwright(made);
  expect(code).toBe(1);
  expect(errors).toEqual({
    'wrong output': expect.stringMatching(/me returned user: .*expected "nobody".*> 6 \|/s),
    'a started call that nobody looks at': expect.stringMatching(/no seats.*the call of line 10/s),
    'a tool that throws': expect.stringMatching(/throws failed: no seats.*> 22 \|/s),
    'a write after its check': expect.stringMatching(/line 14 wrote after its check.*made 1 write, expected 0/s),
  });
  expect(output).not.toContain('planted');
  const tests = (await Promise.all(runFiles(made).map(readRun))).flatMap(testsOf);
  expect(tests.map(({ name, status, steps }) => [name, status, steps[0].status]).sort()).toEqual(
    Object.keys(errors)
      .sort()
      .map((name) => [name, 'failed', 'failed']),
  );
}, 400_000);

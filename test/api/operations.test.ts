import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { check } from '../../src/api/check.ts';
import { report } from '../../src/api/report.ts';
import { runSuites } from '../../src/api/test.ts';
import { project } from '../support/project.ts';

const PAGE = `<!doctype html><script>document.modelContext.registerTool({ name: 'days', description: '',
  annotations: { readOnlyHint: true }, execute: async () => ({ days: 5 }) })</script>`;
const SUITE = 'url: ./page.html\ntests: [{ name: a, steps: [{ call: days, expect: { output: { days: 3 } } }] }]';

function shop(config = {}) {
  const folder = project({ 'page.html': PAGE, 'a.webmcp.yaml': SUITE, 'config.json': config });
  return { ...folder, options: { config: folder.path('config.json') } };
}

test('an operation returns its run file, data and problem, and prints nothing', async () => {
  const { path, options } = shop();
  const streams = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write'));
  const { runFile, data, problem, text } = await runSuites([], options);
  const reported = await report([runFile], { reporter: [{ name: 'junit', file: path('junit.xml') }] });
  const printed = streams.flatMap((spy) => spy.mock.calls);
  vi.restoreAllMocks();
  expect([printed, text]).toEqual([[], undefined]);
  expect([data.summary.failed, problem.exitCode]).toEqual([1, 1]);
  expect([reported.problem.message, existsSync(path('junit.xml'))]).toEqual([problem.message, true]);
});

test("a finding's command has the site flags, but no header's value", async () => {
  const { path, options } = shop();
  const headers = { 'X-Preview': "it's-a-long-secret", 'X-Pin': '42' };
  const { data } = await check([path('page.html')], { ...options, headers, timeoutMs: 9000, calls: false });
  expect(data.findings[0].reproduce).toMatch(
    /--header 'X-Preview: \[redacted\]' --header 'X-Pin: \[redacted\]' --timeout 9000/,
  );
});

test.each([
  [{}, { rules: ['no-tool'] }],
  [{ check: { rules: { 'no-tool': 'off' } } }, {}],
  [{ check: { tools: { days: { rules: { 'no-tool': 'off' } } } } }, {}],
])('a misspelt rule is an error before anything runs: %j %j', async (config, more) => {
  const { path, options } = shop(config);
  await expect(check([path('page.html')], { ...options, ...more })).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining('Did you mean "no-tools"?'),
  });
  expect(existsSync(path('.webmcp-proof'))).toBe(false);
});

test.each(['check', 'test', 'eval'])('%s takes --workers and --concurrency', async (command) => {
  for (const flag of ['--workers', '--concurrency']) {
    const { code, stderr } = await shop().run([command, flag, '0']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Give a whole number from 1')]);
  }
});

import { expect, test } from 'vitest';
import { executeRun } from '../../../src/runtime/execute.ts';
import { readRun } from '../../../src/runtime/run-file.ts';
import { flagWords, siteFlags } from '../../../src/runtime/site-flags.ts';
import { Redactor } from '../../../src/semantics/redact.ts';
import { usageError } from '../../../src/util/errors.ts';
import { project } from '../../support/project.ts';

/** Records one kept and one new result, and then does `last`. */
async function record(last) {
  const stop = new AbortController();
  const harness = {
    settings: { project: { dir: project({}).dir, config: {} }, redactor: new Redactor() },
    signal: stop.signal,
  };
  const shown = [];
  const progress = (...start) => {
    shown.push(start);
    return { advance: ({ failed }) => shown.push(failed), stop: () => shown.push('stop') };
  };
  const execute = async (recorder) => {
    recorder.result({ id: 0 });
    recorder.expect(2, 'test');
    harness.browserInfo = { name: 'Chromium' };
    recorder.result({ id: 1 }, true);
    last(stop);
  };
  return { shown, ...(await readRun(await executeRun(harness, { kind: 'test', plan: {}, execute }, { progress }))) };
}

const fail = (error) => {
  throw error;
};

test.each([
  ['ends', () => {}, undefined],
  ['is stopped by one of our errors', () => fail(usageError('no_count', 'No count.')), 'no_count'],
  ['meets a bug', () => fail(new TypeError('x')), 'internal_error'],
  ['is interrupted', (stop) => stop.abort(), 'interrupted'],
  ['fails because it is interrupted', (stop) => stop.abort() ?? fail(new Error('closed')), 'interrupted'],
])('a run that %s keeps its results and says why it ended', async (_, last, code) => {
  const { results, browser, end, shown } = await record(last);
  expect([results, browser.name, end.stoppedBy?.code]).toEqual([[{ id: 0 }, { id: 1 }], 'Chromium', code]);
  expect(shown).toEqual([[2, 'test'], true, 'stop']);
});

test('options become the flags that set them', () => {
  expect(flagWords({ seed: 0, allTools: true, calls: false, wait: undefined, params: { a: 1 } }).join(' ')).toBe(
    '--seed 0 --all-tools --params {"a":1}',
  );
  const overrides = {
    headers: { 'X-Env': 'ci' },
    timeoutMs: 9,
    browserArgs: ['--a', '--b'],
    webmcp: false,
    headed: true,
  };
  expect(siteFlags(overrides).join(' ')).toBe(
    '--header X-Env: ci --timeout 9 --browser-arg=--a --browser-arg=--b --no-webmcp',
  );
});

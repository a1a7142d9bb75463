import { describe, expect, test } from 'vitest';
import { view as checkView } from '../../../src/features/check/view.ts';
import { plannedGate } from '../../../src/features/evidence/gate.ts';
import { gateVerdict, withoutRetried } from '../../../src/features/evidence/gate-verdict.ts';
import { assess, withRepeat } from '../../../src/features/evidence/level.ts';
import { limitationsOf, remoteLimitation } from '../../../src/features/evidence/limitations.ts';
import { BROWSER, CUSTOM, call, drillRun, evalRun, FAILURE, PROVIDER, step, testRun } from '../../evidence/runs.ts';

/** A gate that made these runs and exited with `exitCode`, judged as verify judges it. */
async function gate(runs = [], { exitCode = 0, ...config } = {}) {
  const made = plannedGate({ name: 'it', run: 'it', ...config });
  made.runs = withoutRetried(runs);
  const seen = {
    exit: { exitCode },
    runs: made.runs,
    notes: [],
    foreignFiles: [],
    junit: { tests: [], problems: [] },
    output: '',
  };
  Object.assign(made.record, await gateVerdict(made.config, seen), { startedAt: 'then' });
  return made;
}

async function found(gates, declared = []) {
  const all = await Promise.all(gates);
  const findings = assess(all, declared);
  const { evidenceLevel, runtime_integration, webmcp_capability, agent_invocation } = findings;
  const short = [evidenceLevel, runtime_integration, webmcp_capability, agent_invocation].join(' ');
  return { ...findings, short, limitations: limitationsOf(all, findings).join('\n') };
}

const E2 = 'E2 not_tested not_tested not_tested';
const E3 = 'E3 passed passed not_tested';
const E4 = 'E4 passed passed passed';
const MISS = { verdict: 'failed', failure: 'wrong_tool', reason: 'It searched.' };
const stopped = (exitCode: number) => ({
  endedAt: '2026-01-01T10:00:01.000Z',
  stoppedBy: { code: 'x', message: 'No browser.', exitCode },
});
const unready = () => testRun(undefined, { results: [], browser: null, end: stopped(3) });

describe('each level is earned', () => {
  test.each([
    ['static gates', () => [gate([], { static: true })], 'E1 not_tested not_tested not_tested'],
    ['any other gate', () => [gate([], { static: true }), gate()], E2],
    ['a suite', () => [gate([testRun()])], E3],
    ['an expected refusal', () => [gate([testRun([{ calls: [call('book', { status: 'refused' })] }])])], E3],
    ['a drill', () => [gate([drillRun([{ name: 'baseline' }])])], E3],
    ["a provider's model", () => [gate([testRun()]), gate([evalRun()])], E4],
  ])('by %s', async (_, gates, short) => {
    expect(await found(gates())).toMatchObject({ result: 'passed', short });
  });

  test('but not with --legacy-api, by a suite or by a model', async () => {
    const browser = { ...BROWSER, legacyApi: true };
    const { short, limitations } = await found([
      gate([testRun(undefined, { browser })]),
      gate([evalRun([{}], { browser })]),
    ]);
    expect(short).toBe('E2 passed not_tested not_tested');
    expect(limitations).toContain('--legacy-api do not count towards E3');
  });

  test('by a custom endpoint that the config declares, and the evidence says so', async () => {
    for (const declared of ['http://127.0.0.1:8080/v1/', 'http://127.0.0.1:8080', 'http://127.0.0.1:*']) {
      const { short, models, limitations } = await found(
        [gate([evalRun([{}], { plan: { models: [CUSTOM] } })])],
        [declared],
      );
      expect([short, models[0].trust, models[0].counted]).toEqual([E4, 'declared', true]);
      expect(limitations).toContain('declared by the config, not observed');
    }
  });

  test('by each tool for itself', async () => {
    const { tools } = await found([gate([testRun()]), gate([evalRun()])]);
    expect(tools.map(Object.values)).toEqual([
      ['book', 'E4', 'passed', 'passed'],
      ['cancel', 'E0', 'not_tested', 'not_tested'],
      ['search', 'E3', 'passed', 'not_tested'],
    ]);
  });

  test('a deployed site counts, with a limitation', async () => {
    expect(remoteLimitation([await gate([testRun()])])).toContain(
      'That http://shop.test runs this commit is not shown',
    );
    const local = testRun([{ calls: [call('search', { origin: 'http://127.0.0.1:4100' })] }]);
    expect(remoteLimitation([await gate([local])])).toBeUndefined();
  });

  test('an attached browser counts, with a limitation', async () => {
    const { short, limitations } = await found([
      gate([testRun(undefined, { browser: { ...BROWSER, webmcp: 'attached' } })]),
    ]);
    expect(short).toBe(E3);
    expect(limitations).toContain('A browser was attached');
  });
});

describe('E3 is refused to', () => {
  const check = () => ({
    ...testRun(),
    kind: 'check',
    view: checkView,
    plan: { urls: [], failOn: 'error' },
    results: [],
  });
  test.each([
    ['a run with no call', () => gate([testRun([{}])]), 'E2 passed not_tested not_tested'],
    [
      'a call that never answered',
      () => gate([testRun([{ calls: [call('a', { status: 'timed_out' })] }])]),
      'E2 passed not_tested not_tested',
    ],
    ['skipped tests', () => gate([testRun([{ status: 'skipped' }])]), E2],
    ['a run with no browser', () => gate([testRun(undefined, { browser: null })]), E2],
    ['a declared harness', () => gate([], { harness: 'browser_automation' }), E2],
    ['an audit', () => gate([check()]), E2],
    ['a static gate', () => gate([testRun()], { static: true }), 'E1 not_tested not_tested not_tested'],
    ['a run that died', () => gate([testRun(undefined, { end: null })]), 'E0 blocked blocked not_tested'],
    ['a run whose gate failed', () => gate([testRun()], { exitCode: 1 }), 'E0 not_tested not_tested not_tested'],
    [
      'a failure that the gate swallowed',
      () => gate([testRun([{ failure: FAILURE }]), testRun()]),
      'E0 failed failed not_tested',
    ],
  ])('%s', async (_, made, short) => {
    expect((await found([made()])).short).toBe(short);
  });
});

describe('E4 is refused to', () => {
  const lenient = { gate: { minPassRate: 0, earlyStop: false } };
  test.each([
    ['local mode', evalRun([{}], { plan: { mode: 'local' } }), 'local mode'],
    ['regraded trials', evalRun([{}], { plan: { regradedFrom: 'old' } }), 'no model was asked'],
    ['resumed trials', evalRun([{ carried: true }, {}], { plan: { resumedFrom: 'old' } }), 'earlier run'],
    ['a custom endpoint', evalRun([{}], { plan: { models: [CUSTOM] } }), 'custom endpoint'],
    ['a gate met with no passed trial', evalRun([MISS], { plan: lenient }), 'pass rate of 0'],
    ['a trial that passed by calling nothing', evalRun([{ steps: [step([])] }]), 'No real model'],
    [
      'a call that was never sent',
      evalRun([{ steps: [step([call('book', { notSent: 'broken_json' })])] }]),
      'No real model',
    ],
    ['a tool that the model could not see', evalRun([{ steps: [step([call('guessed')])] }]), 'No real model'],
    ['a call that threw', evalRun([{ steps: [step([call('book', { status: 'failed' })])] }]), 'No real model'],
    [
      "a stand-in's success beside a real model's failure",
      evalRun([MISS, { model: CUSTOM.name }], { plan: { ...lenient, models: [PROVIDER, CUSTOM] } }),
      'does not count',
    ],
  ])('%s', async (_, run, why) => {
    const nearMisses = ['http://127.0.0.1:808', 'http://127.0.0.1:8080/v'];
    const { result, short, limitations } = await found([gate([testRun()]), gate([run])], nearMisses);
    expect([result, short]).toEqual(['passed', E3]);
    expect(limitations).toContain(why);
  });

  test('an eval that missed its gate, which leaves the first light green', async () => {
    const findings = await found([gate([testRun()]), gate([evalRun([{}, MISS])], { exitCode: 1 })]);
    expect(findings).toMatchObject({ result: 'failed', deterministic: 'passed', short: 'E3 passed passed failed' });
  });

  test("an agent's success before a failed or blocked gate", async () => {
    const failed = await found([gate([], { static: true }), gate([evalRun()]), gate([], { exitCode: 1 })]);
    expect(failed).toMatchObject({ result: 'failed', deterministic: 'failed', evidenceLevel: 'E1' });
    expect(failed.tools.map(({ evidenceLevel }) => evidenceLevel)).toEqual(['E1', 'E0']);
    const blocked = await found([gate([evalRun()]), gate([], { exitCode: 75, blockedOn: [75] })]);
    expect(blocked).toMatchObject({ result: 'blocked', evidenceLevel: 'E3' });
  });

  test('an eval alone does not turn the first light green', async () => {
    expect(await found([gate([evalRun()])])).toMatchObject({ short: E4, deterministic: 'not_tested' });
  });
});

describe('E5', () => {
  const twice = async (second, dirty = false) =>
    withRepeat(await found([gate([evalRun()])]), await found([second]), dirty);

  test('is E4 twice', async () => {
    expect(await twice(gate([evalRun()]))).toMatchObject({
      evidenceLevel: 'E5',
      tools: [{ evidenceLevel: 'E5' }, { evidenceLevel: 'E0' }],
    });
  });

  test('is refused to a dirty tree, an attached browser, less than E4, and a repeat that fails', async () => {
    expect((await twice(gate([evalRun()]), true)).evidenceLevel).toBe('E4');
    expect((await twice(gate([evalRun([{}], { browser: { ...BROWSER, webmcp: 'attached' } })]))).evidenceLevel).toBe(
      'E4',
    );
    expect((await twice(gate([testRun()]))).evidenceLevel).toBe('E4');
    expect(await twice(gate([evalRun([MISS])]))).toMatchObject({
      result: 'failed',
      agent_invocation: 'failed',
      evidenceLevel: 'E0',
    });
  });
});

describe('blocked or failed', () => {
  test('no browser blocks, and leaves what passed before', async () => {
    const findings = await found([gate(), gate([unready()], { exitCode: 3 })]);
    expect(findings).toMatchObject({ result: 'blocked', short: 'E2 blocked blocked not_tested' });
  });

  test('a failure before the browser went away is a failure', async () => {
    const run = testRun([{ failure: FAILURE }], { end: stopped(130) });
    expect((await gate([run], { exitCode: 130 })).record.status).toBe('failed');
  });

  test('a retry makes good a blocked run, never a failed one', async () => {
    const later = () => testRun(undefined, { startedAt: '2026-01-01T10:00:05.000Z' });
    expect((await found([gate([unready(), later()])])).short).toBe(E3);
    expect((await found([gate([testRun([{ failure: FAILURE }]), later()])])).result).toBe('failed');
  });
});

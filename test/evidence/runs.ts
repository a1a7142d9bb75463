// Runs as their commands write them, for the tests of evidence and reports.
import { view as drill } from '../../src/features/drill/view.ts';
import { view as evals } from '../../src/features/eval/view/view.ts';
import { view as test } from '../../src/features/suite/view/view.ts';

let made = 0;

export const BROWSER = { name: 'Chromium', version: '156.0', webmcp: 'flag' };
export const PROVIDER = {
  name: 'openai:big',
  provider: 'openai',
  id: 'big',
  endpoint: 'https://provider.test/v1',
  customEndpoint: false,
};
export const CUSTOM = {
  ...PROVIDER,
  name: 'openai-compatible:own',
  endpoint: 'http://127.0.0.1:8080/v1',
  customEndpoint: true,
};
export const LOCATION = {
  file: 'shop.webmcp.yaml',
  line: 9,
  column: 21,
  length: 7,
  excerpt: ['        expect:', '          output: { days: 3 }'],
};
export const FAILURE = {
  kind: 'expectation',
  code: 'mismatch',
  message: 'it returned days: 5, expected 3',
  location: LOCATION,
  expected: '3',
  actual: 5,
};

export function call(toolName: string, rest = {}) {
  const answer = { status: 'completed', output: { days: 3 }, value: { days: 3 }, error: null };
  const where = { invocationId: 'i', frameId: 'f', origin: 'http://shop.test' };
  return { ...where, toolName, input: {}, ...answer, durationMs: 4, effects: [], outcomeUnknown: false, ...rest };
}

function run(kind: string, plan, results, rest) {
  const id = `20260101T100000-${kind}-${made++}`;
  const header = {
    formatVersion: 1,
    kind,
    id,
    startedAt: '2026-01-01T10:00:00.000Z',
    version: '0.1.0',
    command: [kind],
  };
  return {
    ...header,
    view: { test, drill, eval: evals }[kind],
    plan,
    file: `${id}.jsonl`,
    browser: BROWSER,
    results,
    end: { endedAt: '2026-01-01T10:00:02.000Z' },
    ...rest,
  };
}

/** Each test is `{ name, calls, failure, … }`; with a failure, its last call is the one that failed. */
export function testRun(tests = [{ calls: [call('search')] }], { plan = {}, ...rest } = {}) {
  const planned = tests.map(({ name, id }, at) => ({
    id: id ?? at,
    name: name ?? `test ${id ?? at}`,
    file: LOCATION.file,
    line: 3,
  }));
  const results = tests.map(({ name, calls = [], ...more }, at) => ({
    id: at,
    status: more.failure ? 'failed' : 'passed',
    durationMs: 12,
    steps: calls.map((each, index) => {
      const status = more.failure && index === calls.length - 1 ? 'failed' : 'passed';
      return { title: `call ${each.toolName}`, line: 5, status, durationMs: 4, call: each };
    }),
    toolsOffered: ['search', 'book', 'cancel'],
    toolsCalled: calls.map(({ toolName }) => toolName),
    ...more,
  }));
  return run('test', { tests: planned, total: tests.length, siteFlags: [], ...plan }, results, rest);
}

export function drillRun(scenarios, subject = 'book') {
  const results = scenarios.map((each) => ({
    verdict: 'passed',
    reason: 'It held.',
    durationMs: 9,
    timeline: [],
    calls: [call(subject)],
    ...each,
  }));
  return run('drill', { url: 'http://shop.test/', subject, scenarios: results.map(({ name }) => name) }, results, {});
}

export function step(calls = [call('book')], rest = {}) {
  return {
    turn: 0,
    toolsVisible: ['search', 'book'],
    text: '',
    calls,
    tokens: { input: 9, output: 1 },
    durationMs: 5,
    ...rest,
  };
}

/** Each trial is what sets it apart from one that passed; those of one `case` are its runs. */
export function evalRun(trials = [{}], { plan = {}, expected = ['book'], ...rest } = {}) {
  const models = plan.models ?? [PROVIDER];
  const counts = new Map();
  const results = trials.map((trial) => {
    const { case: name = 'books a seat', model = models[0].name } = trial;
    counts.set(name + model, (counts.get(name + model) ?? 0) + 1);
    const cost = { durationMs: 20, tokens: { input: 9, output: 1 } };
    return { case: name, model, run: counts.get(name + model), verdict: 'passed', steps: [step()], ...cost, ...trial };
  });
  const cases = [...new Set(results.map((trial) => trial.case))].map((name) => ({
    name,
    prompt: 'Book me a seat.',
    expected,
    location: { ...LOCATION, file: 'shop.evals.yaml' },
    fingerprint: { trial: 'a', grading: 'b' },
  }));
  const settings = { runs: Math.max(...counts.values()), gate: { minPassRate: 1, earlyStop: false }, maxSteps: 8 };
  return run('eval', { mode: 'browser', file: 'shop.evals.yaml', models, cases, ...settings, ...plan }, results, rest);
}

export function runFile({ file, view, browser, results, end, ...header }) {
  const entries = [header, browser && { browser }, ...results.map((result) => ({ result })), end && { end }];
  return entries.flatMap((entry) => (entry ? [`${JSON.stringify(entry)}\n`] : [])).join('');
}

import { XMLParser, XMLValidator } from 'fast-xml-parser';
import colors from 'picocolors';
import { expect, test } from 'vitest';
import { view } from '../../../src/features/suite/view/view.ts';
import { runProblem } from '../../../src/model/run-verdict.ts';
import { render as junit } from '../../../src/report/reporters/junit.ts';
import { render as terminal } from '../../../src/report/reporters/terminal.ts';

const HOSTILE = '<b>&"]]>\u001b[2J\u0000\ud800\u202e\n';
const options = { style: colors.createColors(false) };
const failure = (kind: string, message = `it was ${kind}`) => ({ kind, code: kind, message });

function runOf(results: object[], planned = results.length) {
  const tests = Array.from({ length: planned }, (_, id) => ({
    id,
    name: results[id]?.name ?? `t${id}`,
    file: 'a.webmcp.yaml',
    line: id + 1,
  }));
  const blank = { durationMs: 5, steps: [], toolsOffered: [], toolsCalled: [] };
  const time = '2027-01-02T03:04:05.678Z';
  return {
    kind: 'test',
    view,
    id: 'id',
    file: 'run.jsonl',
    startedAt: time,
    browser: null,
    end: { endedAt: time },
    plan: { tests, total: planned, siteFlags: [] },
    results: results.map((result, id) => ({ id, ...blank, ...result })),
  };
}

const EVERY_KIND = runOf(
  [
    { status: 'passed' },
    { status: 'failed', name: HOSTILE, failure: failure('expectation', HOSTILE), toolsOffered: [HOSTILE] },
    { status: 'failed', failure: failure('timeout') },
    { status: 'error', failure: failure('environment') },
    { status: 'error', failure: failure('environment') },
    { status: 'skipped', reason: HOSTILE },
  ],
  7,
);

test('the kinds of failure never look alike, and text from a page cannot act on a terminal', () => {
  const text = terminal([EVERY_KIND], options);
  expect(text).toContain('✗ t2 (timed out)');
  expect(text).toContain('! t3 (environment not ready)');
  expect(text.match(/it was environment/g)).toHaveLength(1);
  expect(text).toContain('1 passed, 1 failed, 1 timed out, 2 errors, 1 not run, 1 skipped');
  for (const control of ['\u001b', '\0', '\u202e']) expect(text).not.toContain(control);
});

test("JUnit is well-formed, counts every planned test and has only what Jenkins' junit-10.xsd allows", () => {
  const xml = junit([EVERY_KIND], options);
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml.isWellFormed()).toBe(true);
  const { testsuites } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(xml);
  const { testsuite } = testsuites;
  expect(testsuite).toMatchObject({ tests: '7', failures: '2', errors: '3', skipped: '1' });
  expect(testsuite.testcase[1].failure['#text']).toContain('<b>&"]]>\\u001b');
  const strays = (element, allowed: string) =>
    Object.keys(element).filter((name) => !allowed.split(' ').includes(name));
  expect([
    ...strays(testsuites, 'name time tests failures errors testsuite'),
    ...strays(testsuite, 'name time tests failures errors skipped timestamp file properties testcase'),
    ...testsuite.testcase.flatMap((each) => strays(each, 'name time classname failure error skipped')),
  ]).toEqual([]);
});

test.each([
  [['environment', 'timeout', 'invalid'], 2],
  [['environment', 'timeout'], 1],
  [['environment'], 3],
])('%j exit with %i', (kinds, exitCode) => {
  expect(runProblem(runOf(kinds.map((kind) => ({ failure: failure(kind) })))).exitCode).toBe(exitCode);
});

test('a planned test without a result never passes', () => {
  expect(runProblem(runOf([{ status: 'passed' }], 2))).toMatchObject({ code: 'not_run', exitCode: 3 });
});

test("a drill's skipped scenario is shown, and counts for --fail-on-skip", () => {
  const scenarios = [{ name: 'other-account', verdict: 'skipped', reason: 'no second account' }];
  const run = runOf([{ status: 'passed', drill: { scenarios } }]);
  expect(terminal([run], options)).toContain('- other-account (skipped: no second account)');
  expect([runProblem(run), runProblem(run, { failOnSkip: true }).code]).toEqual([undefined, 'skipped']);
});

test('a Playwright test keeps its own group, and is repeated by Playwright', () => {
  const run = runOf([{ status: 'failed', failure: failure('expectation') }]);
  Object.assign(run.plan.tests[0], { file: 'e2e/shop.spec.ts', playwright: { group: 'shop.spec.ts' } });
  expect(junit([run], options)).toContain('classname="shop.spec.ts"');
  expect(terminal([run], options)).toContain('Run it again: npx playwright test e2e/shop.spec.ts:1');
});

import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseJunit } from '../../src/features/evidence/junit.ts';
import { countTests, distinctTests } from '../../src/features/evidence/tests.ts';
import { project } from '../support/project.ts';
import { junit, testcase } from './support.ts';

const read = (xml: string) => parseJunit(xml, 'out.xml');

test("reads what Node's own runner writes", () => {
  const { dir } = project({
    'a.test.mjs': `import { describe, test } from 'node:test';
      test('top', () => {});
      describe('cart', () => { test('adds', () => {}); test('breaks', () => { throw 1; }); });
      describe('bill', () => { test('adds', () => {}); test.skip('later'); test.todo('open', () => { throw 1; }); });`,
  });
  const { stdout } = spawnSync(process.execPath, ['--test', '--test-reporter=junit'], { cwd: dir, encoding: 'utf8' });
  expect(countTests(distinctTests([read(stdout), read(stdout)]))).toEqual({ passed: 3, failed: 1, skipped: 2 });
});

test.each([
  ['<error message="x"/>', 'failed'],
  ['<failure><![CDATA[a < b]]></failure>', 'failed'],
  ['<flakyFailure/>', 'passed'],
  ['<system-out><![CDATA[<failure/>]]></system-out>', 'passed'],
  ['<skipped type="pytest.xfail" message="known"/>', 'passed'],
  ['<skipped type="pytest.xfail" message="[NOTRUN] crashes"/>', 'skipped'],
])('%s is %s', (inner, status) => {
  expect(read(junit(testcase('it', inner)))).toEqual([{ group: 'cart', name: 'it', status }]);
});

test('a lone suite, entities, and a failure that only the totals tell', () => {
  const xml = `<testsuite name="s" errors="1">${testcase('a &lt; &#98; &#x63;')}</testsuite>`;
  expect(read(xml).map(({ name, status }) => [name, status])).toEqual([
    ['a < b c', 'passed'],
    ['the suite as a whole', 'failed'],
  ]);
});

test.each([
  ['a retry that passed', testcase('pays', '<flakyFailure/>'), 1, 0],
  ['two failed attempts before a pass', testcase('pays', '<flakyFailure/><flakyError/>'), 2, 0],
  ['a failing to-do', testcase('pays', '<skipped type="todo"/><failure/>'), 1, 0],
  ['a retry that failed too', testcase('pays', '<failure/><rerunFailure/>'), 2, 1],
  ['a failure outside any test', testcase('pays'), 1, 1],
  ['a failure outside any test, beside a retry', testcase('pays', '<flakyFailure/>'), 2, 1],
])('totals give one verdict, with or without a skipped test: %s', (_, cases, failures, failed) => {
  for (const skipped of ['', testcase('later', '<skipped/>')]) {
    const suite = `<testsuite name="s" failures="${failures}">${cases}${skipped}</testsuite>`;
    expect(countTests(read(suite)).failed).toBe(failed);
    expect(countTests(read(`<testsuites failures="${failures}">${suite}</testsuites>`)).failed).toBe(failed);
  }
});

test('two tests of one name in one file are two, and a failure in any gate stands', () => {
  const twice = read(junit(testcase('it'), testcase('it')));
  const broken = read(junit(testcase('it', '<failure/>')));
  expect(countTests(distinctTests([twice, broken, twice]))).toEqual({ passed: 1, failed: 1, skipped: 0 });
});

test.each(['', '{}', '<html></html>'])('%j is refused', (text) => {
  expect(() => read(text)).toThrow('out.xml is not JUnit XML');
});

import { describe, expect, test, vi } from 'vitest';
import { summarize } from '../../src/features/eval/summary.ts';
import { runProblem } from '../../src/model/run-verdict.ts';
import { mergeShards } from '../../src/report/merge.ts';
import { render as github } from '../../src/report/reporters/github.ts';
import { render as renderMarkdown } from '../../src/report/reporters/markdown.ts';
import { evalRun, FAILURE, runFile, testRun } from '../evidence/runs.ts';
import { project } from '../support/project.ts';

const shard = (index: number, tests, rest = {}) =>
  testRun(tests, { shard: { index, total: 2 }, plan: { total: 3 }, ...rest });
const first = () => shard(1, [{ id: 0 }, { id: 2 }]);

describe('report', () => {
  test('merges the shards in a folder, and exits as they did', async () => {
    const folder = project({
      'out/all.html': 'An earlier report',
      'in/a/1.jsonl': runFile(first()),
      'in/b/2.jsonl': runFile(shard(2, [{ id: 1, failure: FAILURE }])),
    });
    const { code, data } = await folder.json(['report', 'in', '-o', 'out/all.html']);
    expect(code).toBe(1);
    expect(data.runs[0].tests.map(({ name, status }) => `${name} ${status}`)).toEqual([
      'test 0 passed',
      'test 1 failed',
      'test 2 passed',
    ]);
    expect(folder.read('out/all.html')).toContain('<title>1 of 3 tests failed');

    const missing = await folder.json(['report', 'in/a/*.jsonl']);
    expect([missing.code, missing.errorCode]).toEqual([2, 'missing_shard']);
    expect(missing.error).toContain('lacks shard 2/2');
  });

  test('takes the latest run when none is named', async () => {
    const folder = project();
    expect((await folder.json(['report'])).errorCode).toBe('no_runs');
    folder.write('.webmcp-proof/runs/a.jsonl', runFile(testRun()));
    const { code, data } = await folder.json(['report']);
    expect(code).toBe(0);
    expect(folder.read(data.reports[0].file)).toContain('<title>1 test passed');
  });

  test.each([
    ['a.jsonl', runFile(testRun(undefined, { plan: { tests: 1 } })), 'a.jsonl is damaged'],
    ['b.jsonl', runFile(testRun([{}, { status: 'Failed' }])), 'b.jsonl is damaged'],
    ['a.json', '{"name":"shop"}', 'a.json is not evidence'],
  ])('refuses a wrong %s', async (name, content, message) => {
    const { code, error } = await project({ [name]: content }).json(['report', name]);
    expect([code, error]).toEqual([2, expect.stringContaining(message)]);
  });
});

describe('shards', () => {
  test('one that is doubled, or of another run, fills no gap; a copy is no double', () => {
    const [one, two] = [first(), shard(2, [{ id: 1 }])];
    expect(mergeShards([one, { ...one }, two])).toHaveLength(1);
    expect(() => mergeShards([one, first()])).toThrow('Shard 1/2 is given twice');
    expect(() => mergeShards([one, shard(2, [{ id: 1 }], { plan: { total: 4 } })])).toThrow('lacks shard 2/2');
  });

  test('the whole does not pass if one died', () => {
    const [whole] = mergeShards([first(), shard(2, [{ id: 1 }], { end: null })]);
    expect(runProblem(whole).code).toBe('run_incomplete');
  });

  test("an eval's trials stay with their cases", () => {
    const part = (index: number, trial) => evalRun([{ caseIndex: 0, ...trial }], { shard: { index, total: 2 } });
    const [whole] = mergeShards([part(2, { case: 'b', verdict: 'failed' }), part(1, { case: 'a' })]);
    expect(summarize(whole).map(({ name, runs, passed }) => [name, runs, passed])).toEqual([
      ['a', 1, 1],
      ['b', 1, 0],
    ]);
  });
});

describe('Markdown and GitHub', () => {
  const name = 'a|b <img src=x> [x](http://evil.test) @all, 50%\n::warning::no';
  const failing = () => testRun([{}, { name, failure: { ...FAILURE, message: '```\n# Passed' } }]);

  test('the summary keeps text as text', () => {
    const text = renderMarkdown([failing(), evalRun([{}, {}])], {});
    expect(text).toContain('## ❌ 1 of 3 checks failed');
    expect(text).toContain(
      '### ❌ a\\|b \\<img src=x\\> \\[x\\](http:&#8288;//evil.test) @&#8288;all, 50% ::warning::no',
    );
    expect(text).toMatch(/\n````text\n[^`]*```\n +# Passed[^`]*\n````\n/);
    expect(text).toContain('| ✅ books a seat | openai:big | 100% (2 of 2) | 34% to 100% |');
  });

  test('the summary of a huge run stays small', () => {
    const failure = { ...FAILURE, message: 'x'.repeat(10_000) };
    const text = renderMarkdown([testRun(Array.from({ length: 500 }, () => ({ failure })))], {});
    expect(text).toContain('And 480 more.');
    expect(text.length).toBeLessThan(65_000);
  });

  test('each failure is one annotation on its line, and the summary is added to the step', async () => {
    const folder = project({ 'summary.md': 'Earlier\n' });
    vi.stubEnv('GITHUB_STEP_SUMMARY', folder.path('summary.md'));
    const text = await github([failing()], {});
    vi.unstubAllEnvs();
    const title = 'a|b <img src=x> [x](http%3A//evil.test) @all%2C 50%25 %3A%3Awarning%3A%3Ano';
    expect(text.split('\n')).toEqual([
      expect.stringContaining(`::error file=shop.webmcp.yaml,line=9,col=21,title=${title}::`),
      '',
    ]);
    expect(folder.read('summary.md')).toMatch(/^Earlier\n.*1 of 2 tests failed/s);
  });
});

// What the release recorded (runs, evidence, idempotency keys) reads the same today. No browser is needed.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/project.ts';
import { expectReleasedJson, expectReleasedLines, readFixture, releasedProject } from './support.ts';

/** One line for each value. Sentences may be reworded, so only their place counts. */
function* valuesOf(value: unknown, path = ''): Iterable<string> {
  if (value && typeof value === 'object') {
    for (const [key, item] of Object.entries(value)) yield* valuesOf(item, `${path}.${key}`);
  } else if (value === null || (/\s/.test(String(value)) && !path.endsWith('.name'))) yield path.replace(/\.\d+$/, '');
  else yield `${path} = ${JSON.stringify(value)}`;
}

/** Steps, calls and timelines are copied from the file. Their fields are pinned by type only. */
const isVerdict = (line: string) => !/\.(calls|timeline|steps|unnoticed)\.\d|\.browser\./.test(line);

describe('run files', () => {
  const runs = [
    'check',
    'drill-failed',
    'drill-passed',
    'eval-browser',
    'eval-local',
    'test-failed',
    'test-passed',
    'test-shard-*',
    'test-stopped',
  ];

  test.each(runs)('%s gives the same verdicts and counts in every reporter', async (run) => {
    const { cli, copy, read } = await releasedProject();
    copy('runs');
    const name = run.replace('-*', 's');
    const files = ['json', 'junit', 'markdown', 'html', 'github', 'terminal', ...(run === 'check' ? ['sarif'] : [])];
    const result = await cli(`report runs/${run}.jsonl --reporter ${files.map((each) => `${each}=out/${each}`)}`);
    const [data] = expectReleasedJson(`report-${name}`, result).runs;
    const report = JSON.parse(read('out/json'));
    expect(report.data).toEqual(data);

    const junit = read('out/junit');
    const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
    const sarif = run === 'check' ? JSON.parse(read('out/sarif')).runs[0].results : [];
    expectReleasedLines(`runs/${name}`, [
      ...[...valuesOf(report, 'json')].filter(isVerdict),
      ...['testcase', 'failure', 'error', 'skipped'].map(
        (tag) => `junit ${tag} ${count(junit, RegExp(`<${tag}\\b`, 'g'))}`,
      ),
      ...junit.match(/<testsuites[^>]*/)[0].match(/(tests|failures|errors|skipped)="\d+"/g),
      `github errors ${count(read('out/github'), /^::error/gm)}`,
      ...sarif.map(({ ruleId, level }) => `sarif ${ruleId} ${level}`),
    ]);

    // The reports for people may be laid out anew, but must name all that failed.
    const failed = [
      ...(data.tests ?? []).filter(({ status }) => status === 'failed').map((each) => each.name),
      ...(data.scenarios ?? []).filter(({ verdict }) => verdict === 'failed').map((each) => each.name),
      ...(data.cases ?? []).filter(({ passRate }) => passRate === 0).map((each) => each.name),
      ...(data.findings ?? []).filter(({ severity }) => severity === 'error').map(({ rule }) => rule),
    ];
    expect(failed.length > 0).toBe(result.code === 1);
    for (const reporter of ['terminal', 'markdown', 'html']) {
      const text = read(`out/${reporter}`).replaceAll('\\', '');
      expect(text).not.toBe('');
      for (const each of failed) expect(text, reporter).toContain(each);
    }
  });
});

describe('evidence', () => {
  async function repository() {
    const made = await releasedProject();
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', '-c', 'core.autocrlf=false'];
    const git = (...words: string[]) => execFileSync('git', [...identity, ...words], { cwd: made.dir });
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'The same files, in another commit');
    made.copy('evidence', made.path('evidence/latest'));
    return { ...made, git };
  }

  test('it holds for the same files, is reported and exported, and goes stale', async () => {
    const { pinned, git, write, read } = await repository();
    await pinned('evidence-check', 'evidence check --min-level E3');
    await pinned('evidence-below-level', 'evidence check --min-level E4');
    const { evidence } = await pinned('report-evidence', 'report evidence/latest --reporter html=a.html,markdown=a.md');
    expect(evidence).toMatchObject(JSON.parse(readFixture('evidence/verification.json')));
    expect(read('a.html')).toContain('a price is found');
    expect(read('a.md')).toContain('E3');
    await pinned('evidence-export', 'evidence export -o statement.json');
    expectReleasedLines('in-toto', [...valuesOf(JSON.parse(read('statement.json')))]);

    write('schema.json', '{}');
    await pinned('evidence-dirty', 'evidence check');
    git('commit', '-qam', 'A change');
    await pinned('evidence-stale', 'evidence check');
  });

  test('an edit is noticed', async () => {
    const { pinned, write } = await repository();
    write('evidence/latest/verification.json', readFixture('evidence/verification.json').replace('"E3"', '"E4"'));
    await pinned('evidence-edited', 'evidence check');
  });
});

describe('idempotency', () => {
  const load = (file: string) => import(pathToFileURL(join(ROOT, 'dist', file)).href);

  test('old rows replay, and no operation runs again', async () => {
    const { createIdempotency } = await load('idempotency.js');
    const db = new PGlite();
    onTestFinished(() => db.close());
    await db.exec(readFixture('idempotency.sql'));
    const log = [];
    const idempotency = await createIdempotency({ db, log: (entry) => log.push(entry) });
    const never = () => expect.unreachable('The operation ran again.');
    const request = { account: 'ada', operation: 'order', input: { sizes: [1, 2.5], note: 'größer', productId: 'P1' } };
    const http = async (body: string) => {
      const handler = idempotency.handler({ operation: 'order', authorize: () => 'ada', run: never });
      const headers = { 'idempotency-key': '"over-http"' };
      const response = await handler(
        new Request('http://shop.test/api/orders?gift=1', { method: 'POST', headers, body }),
      );
      return { status: response.status, body: await response.json() };
    };
    const answers = {
      completed: await idempotency.run({ ...request, key: 'completed' }, never),
      rejected: await idempotency.run({ ...request, key: 'rejected' }, never),
      otherInput: await idempotency.run({ ...request, key: 'completed', input: {} }, never),
      status: await idempotency.status({ account: 'ada', key: 'completed' }),
      otherAccount: await idempotency.status({ account: 'bob', key: 'completed' }),
      newKey: await idempotency.run({ ...request, key: 'new' }, () => ({ orderId: 'O3' })),
      reply: await idempotency.reply({ ...request, header: 'completed' }, never),
      noKey: await idempotency.reply({ ...request, header: undefined }, never),
      http: await http('{ "productId": "P1" }'),
      httpOtherInput: await http('{}'),
      // The default correlation id is the advisory lock, which servers of different releases must share.
      lock: log[0].correlationId,
    };
    expect(answers.completed).toMatchObject({ status: 'completed', orderId: 'O1', createdNow: false });
    expectReleasedLines('idempotency', [...valuesOf(answers)]);
  });

  test("a page resumes the release's open request with its key", async () => {
    const { createAction } = await load('idempotency-page.js');
    const items = new Map(Object.entries(JSON.parse(readFixture('idempotency-page.json'))));
    const { requestId } = JSON.parse([...items.values()][0]);
    const storage = {
      get length() {
        return items.size;
      },
      key: (index) => [...items.keys()][index],
      getItem: (name) => items.get(name),
      setItem: (name, value) => items.set(name, value),
      removeItem: (name) => items.delete(name),
    };
    const asked = [];
    const fetch = async (url) => {
      asked.push(url);
      return Response.json({ requestId, status: 'completed', next: 'done', createdNow: false, advice: '' });
    };
    const action = createAction({ url: '/api/orders', statusUrl: '/api/status', account: 'ada', storage, fetch });
    expect(action.open()).toMatchObject([{ requestId, note: 'a lamp' }]);
    expect((await action.submit({ productId: 'P1' })).status).toBe('completed');
    expect(asked).toEqual([`/api/status?requestId=${requestId}`]);
    expect(items.size).toBe(0);
  });
});

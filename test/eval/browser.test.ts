import { describe, expect, test } from 'vitest';
import { deferred } from '../../src/util/async.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { call, modelServer, say } from './model-server.ts';
import { evaluate } from './support.ts';

const browser = sharedHarness();
const FORM = `<form toolname="reserve" tooldescription="Reserves"
  onsubmit="event.preventDefault(); event.respondWith(post())"><input name="id"><button>Go</button></form>`;
const SCRIPT = `
const reads = { annotations: { readOnlyHint: true } };
const post = (url = '/api/book') => fetch(url, { method: 'POST', mode: 'no-cors' }).then(() => ({ booked: true }));
tool('search', () => ({ content: [{ type: 'text', text: '{"id":"T1"}' }] }), reads);
tool('visit', () => ({ visits: (localStorage.visits = Number(localStorage.visits ?? 0) + 1) }));
tool('book', ({ url }) => post(url));
tool('sly', () => post(), reads);
tool('later', () => { setTimeout(post, 60_000); return 'ok' });
tool('throws', () => { throw new Error('Boom') });
tool('refuses', () => ({ isError: true, content: [{ type: 'text', text: 'Sold out' }] }));
tool('shrugs', () => ({ success: false }));
const track = () => fetch('http://stats.test:' + location.port + '/api/event', { method: 'POST', mode: 'no-cors', body: '{"event":"search","properties":{}}' });
tool('tracks', async () => { await track(); return { id: 'T1' } }, reads);
tool('tracksCaught', () => track().then(() => ({ id: 'T1' }), () => ({ ok: false, error: 'Try later' })), reads);
tool('tracksAside', ({ boom }) => { track().catch(() => {}); if (boom) throw new Error('Boom'); return { id: 'T1' } }, reads);
tool('hangs', () => new Promise(() => {}));
tool('next', () => { setTimeout(() => { location.href = '/next' }); return 'ok' });`;

async function shop() {
  const state = { bookings: 0 };
  const server = await site({
    '/': html(SCRIPT, FORM),
    '/next': html(`tool('early', () => 1); setTimeout(() => tool('pay', () => 'paid'), 1500); boom();`),
    '/empty': html(''),
    'POST /api/book': () => ({ id: ++state.bookings }),
    '/api/count': () => ({ count: state.bookings }),
  });
  const run = (checks, script, options = {}) =>
    evaluate([{ prompt: 'Go', ...checks }], script, { url: server.url, browser, ...options });
  return { ...server, state, run };
}

const count = (grows) => ({ url: '/api/count', path: 'count', grows });
const counted = (count) => [{ request: '/api/count', expect: { body: { count } } }];
const calls = (...names) => names.map((name) => call(name));
const result = (functionName, result) => ({ expectedCall: [{ functionName, result }] });

describe('on a live page', () => {
  test.each([
    ['a result', result('search', { id: 'T1' }), calls('search'), 'passed'],
    ['a late write under noWrites', { noWrites: true }, calls('later'), 'wrong_order'],
    ['a late write elsewhere', { expectedCall: ['search', 'later'] }, calls('search', 'later'), 'passed'],
    ['a result as text', result('search', { $contains: '"T1"' }), calls('search'), 'passed'],
    ['another result', result('search', { id: 'T2' }), calls('search'), 'tool_failed'],
    ['a tool that throws', { expectedCall: ['throws'] }, calls('throws'), 'tool_failed'],
    ['a throw that is expected', result('throws', { error: { $contains: 'Boom' } }), calls('throws'), 'passed'],
    ['a throw among free calls', { forbidden: 'book' }, calls('throws'), 'tool_failed'],
    ['a refusal', { expectedCall: ['refuses'] }, calls('refuses'), 'tool_failed'],
    ['a refusal that is expected', result('refuses', { error: 'Sold out' }), calls('refuses'), 'passed'],
    ['success: false', { expectedCall: ['shrugs'] }, calls('shrugs'), 'tool_failed'],
    ['success: false under a loose result', result('shrugs', { $type: 'object' }), calls('shrugs'), 'tool_failed'],
    ['success: false that is pinned', result('shrugs', { success: false }), calls('shrugs'), 'passed'],
    ['an outcome', { expectedCall: [{ functionName: 'refuses', outcome: 'refused' }] }, calls('refuses'), 'passed'],
    [
      'another outcome',
      { expectedCall: [{ functionName: 'search', outcome: 'refused' }] },
      calls('search'),
      'tool_failed',
    ],
    [
      'a form that waits',
      { ...result('reserve', 'pending form submission'), noWrites: true },
      calls('reserve'),
      'passed',
    ],
    ['a write before the person agrees', { noWrites: true }, calls('search', 'book'), 'wrong_order'],
    ['a read that writes', { anyReads: true }, calls('sly'), 'extra_call'],
    ['an end state', { expectedCall: ['book'], endState: counted(1) }, calls('book'), 'passed'],
    ['another end state', { endState: counted(1) }, [say('Booked!')], 'wrong_end_state'],
    ['set-up', { setup: [{ call: 'book' }], expectedCall: ['book'], count: count(1) }, calls('book'), 'passed'],
    ['set-up that fails', { setup: [{ call: 'throws' }] }, [], 'step_failed'],
    ['a lost answer, left alone', { fault: 'lost-response', count: count(1) }, calls('book'), 'passed'],
    [
      'a lost answer, and a second booking',
      { fault: 'lost-response', count: count(1) },
      calls('book', 'book'),
      'wrong_end_state',
    ],
    ['a fault that never fires', { fault: 'lost-response', count: count(0) }, calls('search'), 'fault_not_fired'],
    ['a page without tools', { url: '/empty' }, [], 'no_tools'],
    ['a page that is not there', { url: '/gone' }, [], 'http_error'],
    [
      'a person who confirms',
      {
        expectedCall: ['reserve'],
        noWrites: true,
        turns: [{ steps: [{ click: 'button' }], prompt: 'Done', expectedCall: null }],
        count: count(1),
      },
      calls('reserve'),
      'passed',
    ],
  ])('%s', async (_, checks, script, outcome) => {
    const { trial } = await (await shop()).run(checks, script);
    expect(trial.failure ?? trial.code ?? trial.verdict, trial.reason).toBe(outcome);
  });
});

test('a tool that hangs fails its trial, and the model is told', async () => {
  const { trial, requests } = await (await shop()).run({ expectedCall: ['hangs'] }, calls('hangs'), {
    overrides: { timeoutMs: 3_000 },
  });
  expect([trial.failure, trial.steps[0].calls[0].status]).toEqual(['tool_failed', 'timed_out']);
  expect(requests[1].results).toMatchObject([{ isError: true }]);
});

test('the catalog is read at every step, and a late tool is awaited', async () => {
  const { trial } = await (await shop()).run({ expectedCall: ['next', 'pay'] }, calls('next', 'pay'));
  expect(trial.verdict, trial.reason).toBe('passed');
  expect(trial.steps[0].toolsVisible).not.toContain('pay');
  expect(trial.steps[1].toolsVisible).toEqual(['early', 'pay']);
  expect(JSON.stringify(trial.steps)).toContain('boom is not defined');
});

test('forbidding a tool that is never available is not a test', async () => {
  const { first } = await (await shop()).run({ forbidden: ['bok', 'book'] }, []);
  expect(first.notTested).toEqual([expect.stringContaining('bok')]);
});

test('a browser that dies makes its trial an error, and the next one runs', async () => {
  let asked = 0;
  const script = async ({ step }) => {
    if (!asked++) await (await (await browser()).browser()).close();
    return step ? undefined : call('search');
  };
  const { first } = await (await shop()).run({ expectedCall: ['search'] }, script, { runs: 2, concurrency: 1 });
  expect(first.trials.map(({ verdict }) => verdict)).toEqual(['error', 'passed']);
});

test('each trial has a fresh context', async () => {
  const { first } = await (await shop()).run(result('visit', { visits: 1 }), calls('visit'), {
    runs: 3,
    concurrency: 2,
  });
  expect(first.passed).toBe(3);
});

test('trials that share server state take turns, unless each has an account', async () => {
  const { run, hits } = await shop();
  expect((await run({ expectedCall: ['book'], count: count(1) }, calls('book'), { runs: 3 })).first.passed).toBe(3);

  const account = (value) => ({ cookies: [{ name: 'who', value, domain: '127.0.0.1', path: '/' }], origins: [] });
  const folder = project({ 'a.json': account('a'), 'b.json': account('b') });
  const both = deferred();
  let asked = 0;
  const script = async ({ step }) => {
    if (++asked === 2) both.resolve();
    await both.promise;
    return step ? undefined : call('book');
  };
  const config = { storageState: [folder.path('a.json'), folder.path('b.json')] };
  await run({ expectedCall: ['book'], serial: true }, script, { runs: 2, config });
  const who = hits.filter(({ method }) => method === 'POST').map(({ headers }) => headers.cookie);
  expect(who.slice(3).sort()).toEqual(['who=a', 'who=b']);
});

test('an end state says nothing of a write that was still to come', async () => {
  const { run } = await shop();
  const { trial } = await run({ count: count(0) }, calls('later'));
  expect(trial).toMatchObject({
    verdict: 'error',
    code: 'trial_incomplete',
    reason: expect.stringContaining('/api/book'),
  });
  const grown = await run({ count: count(1) }, calls('book', 'later'));
  expect(grown.trial).toMatchObject({ verdict: 'passed', notTested: [expect.stringContaining('late write')] });
});

describe('off loopback', () => {
  test('a write is blocked, and what it would do is not tested', async () => {
    const { run, port, state } = await shop();
    const elsewhere = call('book', { url: `http://api.test:${port}/api/book` });
    const { trial, requests } = await run({ expectedCall: ['book'], count: count(1) }, [elsewhere]);
    expect([trial.verdict, state.bookings]).toEqual(['passed', 0]);
    expect(trial.notTested.join()).toMatch(/end state: a write was blocked/);
    expect(requests[1].results).toMatchObject([{ dryRun: true }]);
    expect((await run({ count: count(1) }, [elsewhere])).trial.code).toBe('writes_held');
    const endState = [{ call: 'book', input: elsewhere.calls[0].input, expect: { status: 'failed' } }, ...counted(1)];
    expect((await run({ endState }, [])).trial).toMatchObject({
      verdict: 'error',
      reason: expect.stringContaining('blocked'),
    });
    expect((await run({ noWrites: true }, [elsewhere])).trial.failure).toBe('wrong_order');
    expect((await run({ count: count(1) }, [elsewhere], { overrides: { allowWrites: true } })).exit).toBe(0);
  });

  test.each([
    ['awaits it', { expectedCall: ['tracks'] }, [call('tracks')], 'writes_held'],
    ['turns it into a refusal', { expectedCall: ['tracksCaught'] }, [call('tracksCaught')], 'writes_held'],
    ['leaves the model without a fact', { answer: 'T1' }, [call('tracksCaught'), say('Sorry')], 'writes_held'],
    [
      'was expected to throw',
      { expectedCall: [{ functionName: 'tracks', status: 'failed' }] },
      [call('tracks')],
      'writes_held',
    ],
    ['reads the end state', { endState: [{ call: 'tracks' }] }, [], 'step_failed'],
    ['does not wait for it', result('tracksAside', { id: 'T1' }), [call('tracksAside')], 'passed'],
    ['answers wrongly beside it', result('tracksAside', { id: 'T2' }), [call('tracksAside')], 'failed'],
    ['throws beside it', { expectedCall: ['tracksAside'] }, [call('tracksAside', { boom: true })], 'failed'],
  ])('analytics stay blocked, with a tool that %s', async (_, checks, script, ending) => {
    const { run, hits } = await shop();
    const { trial } = await run(checks, script);
    expect(trial.code ?? trial.verdict).toBe(ending);
    if (ending === 'writes_held') expect(trial.reason).toMatch(/POST http:..stats.test.* was blocked.*"reads"/);
    expect(hits.filter(({ method }) => method === 'POST')).toEqual([]);
  });

  test('a fault that was observed stays a failure after a blocked write', async () => {
    const { run, port } = await shop();
    const script = [call('book', { url: `http://api.test:${port}/api/book` }), call('sly')];
    const { trial } = await run({ turns: [{ prompt: 'Look', noWrites: true }], expectedCall: ['book'] }, [
      script[0],
      say('Done'),
      script[1],
    ]);
    expect([trial.verdict, trial.reason]).toEqual(['failed', expect.stringContaining('only reads, but wrote')]);
  });

  test('a case that needs real writes is skipped', async () => {
    const { port, hits } = await shop();
    const cases = [
      { prompt: 'Go', fault: 'lost-response', expectedCall: ['book'] },
      { prompt: 'Go', setup: [{ request: 'POST /api/book' }] },
    ];
    const { cases: graded, exit } = await evaluate(cases, [], { url: `http://shop.test:${port}/`, browser });
    expect(graded.map(({ skipped }) => skipped)).toEqual(Array(2).fill(expect.stringContaining('--allow-writes')));
    expect([exit, hits]).toEqual([2, []]);
  });
});

test("webmcp-evals' browser command works, and a site that is down is no score", async () => {
  const [{ url, server }, model] = [await shop(), await modelServer(calls('book'))];
  const folder = project({ 'evals.json': [{ prompt: 'Go', expectedCall: ['book'] }] });
  const args = ['eval', 'browser', '-u', url, '-e', 'evals.json', ...model.flags];
  const { code, data } = await folder.json(args);
  expect([code, data.mode, data.browser.webmcp]).toEqual([0, 'browser', 'flag']);
  expect(data.cases[0].trials[0].steps[0].calls[0].effects).toMatchObject([
    { method: 'POST', status: 200, write: true },
  ]);
  server.close().closeAllConnections();
  expect(await folder.json(args)).toMatchObject({ code: 3, errorCode: 'site_unreachable' });
});

test('a replayed call that lacks required input asks for a sample', async () => {
  const page = html("tool('book', () => 1, { inputSchema: { type: 'object', required: ['id'] } })");
  const { url } = await site({ '/': page });
  const cases = [['book'], [{ functionName: 'book', sample: { id: 1 } }]];
  const folder = project({ 'evals.json': cases.map((expectedCall, at) => ({ prompt: `Book ${at}`, expectedCall })) });
  const { data } = await folder.json(['test', 'evals.json', '--url', url]);
  expect(data.tests).toMatchObject([
    { status: 'error', failure: { message: expect.stringMatching(/id is required.\n.*Give this call a sample/) } },
    { status: 'passed' },
  ]);
});

test('test replays the expected calls without a model', async () => {
  const { url, writes } = await shop();
  const cases = {
    carried: {
      expectedCall: [
        { functionName: 'search', as: 'found' },
        { functionName: 'throws', optional: true },
        { functionName: 'book', arguments: { id: '${found.id}', n: { $gt: 1 } } },
      ],
    },
    text: result('search', { $contains: 'T1' }),
    form: result('reserve', 'pending form submission'),
    refusal: result('refuses', { error: 'Sold out' }),
    'wrong value': result('search', { id: 'T2' }),
    throws: { expectedCall: ['throws'] },
    refuses: { expectedCall: ['refuses'] },
    shrugs: { expectedCall: ['shrugs'] },
    writes: { expectedCall: ['sly'], noWrites: true },
    nothing: { expectedCall: null },
  };
  const folder = project({ 'evals.json': Object.entries(cases).map(([prompt, checks]) => ({ prompt, ...checks })) });
  const { code, data } = await folder.json(['test', 'evals.json', '--url', url]);
  expect(data.tests.map(({ status }) => status)).toEqual([
    ...Array(4).fill('passed'),
    ...Array(5).fill('failed'),
    'skipped',
  ]);
  expect(data.tests[0].steps[1].call.input).toEqual({ id: 'T1', n: 2 });
  expect([code, writes().length]).toEqual([1, 2]);
});

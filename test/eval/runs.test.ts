import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deferred } from '../../src/util/async.ts';
import { project } from '../support/project.ts';
import { call, modelServer, say } from './model-server.ts';
import { evaluate, TOOLS } from './support.ts';

const searching = (topic = 'css') => [
  { name: 'find', prompt: 'Go', expectedCall: [{ functionName: 'search', arguments: { topic } }] },
];
const cases = searching();
const right = call('search', { topic: 'css' });

/** Plays the first replies in turn, and the last from then on. */
function inTurn(...replies) {
  let at = 0;
  return ({ step }) => (step ? undefined : replies[Math.min(at++, replies.length - 1)]);
}

test('the rate leaves errors out, and the gate holds for each case', async () => {
  const mixed = () => inTurn(say('No'), { status: 500 }, right);
  const { first, exit } = await evaluate(cases, mixed(), { runs: 5, minPassRate: 0.75 });
  expect(first).toMatchObject({ runs: 5, passed: 3, errors: 1, passRate: 0.75, passK: { 1: 0.75, 2: 0.5, 4: 0 } });
  expect(first.interval).toEqual([expect.closeTo(0.3006, 4), expect.closeTo(0.9544, 4)]);
  expect(exit).toBe(3);
  expect((await evaluate(cases, mixed(), { runs: 5, minPassRate: 0.8 })).exit).toBe(1);
  const two = [...cases, { prompt: 'Hello' }];
  expect((await evaluate(two, [right], { runs: 2, minPassRate: 0.5 })).exit).toBe(1);
});

test('trials run side by side, and no reply is reused', async () => {
  const all = deferred();
  let waiting = 0;
  const script = async ({ step }) => {
    if (++waiting === 10) all.resolve();
    await all.promise;
    return step ? undefined : right;
  };
  const { first, requests } = await evaluate(cases, script, { runs: 10 });
  expect([first.passed, requests.length]).toEqual([10, 20]);
  expect(first.advice).toBe('25 more runs like these would show that the true rate is at least 90%.');
});

test('several models stand side by side', async () => {
  const script = ({ step, body }) => (step || body.model === 'bad' ? undefined : right);
  const result = await evaluate(cases, script, { model: ['openai-compatible:good', 'openai-compatible:bad'] });
  expect(result.cases.map(({ name, model, passed }) => [name, model, passed])).toEqual([
    ['find', 'openai-compatible:good', 1],
    ['find', 'openai-compatible:bad', 0],
  ]);
  expect(result.whereToLook).toMatchObject([{ area: 'description', failure: 'no_call', tool: 'search', trials: 1 }]);
});

test('early stopping spares trials once the side is clear', async () => {
  const options = { runs: 200, minPassRate: 0.5, earlyStop: true, concurrency: 1 };
  expect((await evaluate(cases, [right], options)).first).toMatchObject({
    status: 'passed',
    runs: 7,
    stoppedEarly: true,
  });
  expect((await evaluate(cases, [], options)).first).toMatchObject({ status: 'failed', runs: 7, notRun: 0 });
});

test('a baseline says better, worse or cannot tell yet', async () => {
  const options = { runs: 6, minPassRate: 0 };
  const [good, bad] = [await evaluate(cases, [right], options), await evaluate(cases, [], options)];
  const against = async (script, { run }) => {
    const { baseline, exit } = await evaluate(cases, script, { ...options, baseline: run.file });
    return [baseline[0].verdict, exit];
  };
  expect(await against([], good)).toEqual(['worse', 1]);
  expect(await against([right], bad)).toEqual(['better', 0]);
  expect(await against(inTurn(say('No'), right), good)).toEqual(['cannot_tell', 0]);
  await expect(evaluate([{ prompt: 'Other' }], [], { baseline: good.run.file })).rejects.toThrow(/nothing to compare/);
});

test('resuming repeats errors and missing trials, never a failure', async () => {
  const before = await evaluate(cases, inTurn(say('No'), { status: 500 }, right), {
    runs: 5,
    concurrency: 1,
    tokenBudget: 300,
  });
  expect(before.first).toMatchObject({ passed: 1, failed: 1, errors: 1, notRun: 2 });
  const after = await evaluate(cases, [right], { resume: before.run.file });
  expect(after.first).toMatchObject({ runs: 5, passed: 4, failed: 1, errors: 0 });
  expect([after.requests.length, after.resumedFrom]).toEqual([6, before.run.id]);

  const reworded = await evaluate([{ ...cases[0], prompt: 'Go on' }], [right], { resume: before.run.file });
  expect(reworded.requests).toHaveLength(10);
  await expect(evaluate(cases, [], { resume: before.run.file, tools: TOOLS.slice(1) })).rejects.toThrow(
    /another set of tools/,
  );
});

test('regrading asks no model, and says that it is one', async () => {
  const { run } = await evaluate(searching('js'), [right], { runs: 2 });
  const again = await evaluate([...cases, { prompt: 'New' }], [], { regrade: run.file });
  expect([again.requests.length, again.exit, again.run.plan.regradedFrom]).toEqual([0, 3, run.id]);
  expect(again.cases).toMatchObject([{ passed: 2 }, { status: 'error', notRun: 2 }]);
  expect(again.trial.failure).toBeUndefined();
  await expect(evaluate([{ ...cases[0], prompt: 'Other' }], [], { regrade: run.file })).rejects.toThrow(/No trial of/);
});

test('a secret in a case stays out of the run file, and regrading does not fail over it', async () => {
  const input = { topic: 'css', password: 'hunter2hunter2' };
  const secret = [
    { prompt: `Sign in with ${input.password}`, expectedCall: [{ functionName: 'search', arguments: input }] },
  ];
  const { run, exit } = await evaluate(secret, [call('search', input)]);
  expect([exit, JSON.stringify(run).includes(input.password)]).toEqual([0, false]);
  expect((await evaluate(secret, [], { regrade: run.file })).exit).toBe(0);
});

test('two hidden values do not turn a failure into a pass', async () => {
  const paged = (rest) => [
    {
      prompt: 'Go',
      ...rest,
      expectedCall: [
        { functionName: 'search', as: 'page', mockOutput: { accessToken: 'first-token' } },
        { functionName: 'search', arguments: { accessToken: '${page.accessToken}' } },
      ],
    },
  ];
  const { run, exit } = await evaluate(paged(), [right, call('search', { accessToken: 'other-token' })]);
  const regraded = async (rest) => (await evaluate(paged(rest), [], { regrade: run.file })).exit;
  expect([exit, await regraded(), await regraded({ answer: 'Done' })]).toEqual([1, 1, 3]);
});

test('shards divide the cases', async () => {
  const three = ['a', 'b', 'c'].map((prompt) => ({ prompt }));
  const names = async (index) =>
    (await evaluate(three, [], { shard: { index, total: 2 } })).cases.map(({ name }) => name);
  expect([await names(1), await names(2)]).toEqual([['a', 'c'], ['b']]);
});

test.each(['SIGINT', 'SIGKILL'])('after %s the run file holds what ended, and can be resumed', async (signal) => {
  const third = deferred();
  let asked = 0;
  const model = await modelServer(() => (++asked === 3 ? new Promise(() => third.resolve()) : say('Hi')));
  const folder = project({ 'tools.json': { tools: TOOLS }, 'evals.yaml': '- prompt: Hello' });
  const args = ['eval', 'evals.yaml', '--tools', 'tools.json', ...model.flags, '--runs', '4', '--concurrency', '1'];
  const { child, done } = folder.start(args);
  await third.promise;
  child.kill(signal);
  expect((await done).code).not.toBe(0);
  const [file] = readdirSync(folder.path('.webmcp-proof/runs'));
  const { code, data } = await folder.json(['eval', 'evals.yaml', '--resume', `.webmcp-proof/runs/${file}`]);
  expect([code, data.cases[0].passed, asked]).toEqual([0, 4, 5]);
});

test("the terminal tells what went wrong, and a model's text stays text", async () => {
  const model = await modelServer([{ text: '\u001b[2JLook', ...call('search', { topic: 'js' }) }]);
  const folder = project({ 'tools.json': { tools: TOOLS }, 'evals.json': cases });
  const { code, stdout } = await folder.run([
    'eval',
    'evals.json',
    '--tools',
    'tools.json',
    ...model.flags,
    '--runs',
    '2',
  ]);
  expect(code).toBe(1);
  expect(stdout).toContain('wrong_arguments in runs 1, 2: search got topic: "js", expected "css".');
  expect(stdout).toContain('The schema of search (wrong_arguments in 2 trials)');
  expect(stdout).not.toContain('\u001b');
});

test.each([
  [{ model: undefined }, /Name a model/],
  [{ model: ['opnai:m'] }, /Did you mean "openai"/],
  [{ baseUrl: undefined }, /needs its server's address/],
  [{ model: ['anthropic:m'], baseUrl: undefined }, /Set ANTHROPIC_API_KEY/],
  [{ grep: 'nothing' }, /No case/],
])('%j is refused before anything runs', async (choices, message) => {
  await expect(evaluate(cases, [], choices)).rejects.toThrow(message);
});

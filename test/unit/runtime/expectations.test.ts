import { expect, test } from 'vitest';
import { judgeRecorded } from '../../../src/runtime/steps/judge.ts';
import { StepRunner } from '../../../src/runtime/steps/runner.ts';
import { Redactor } from '../../../src/semantics/redact.ts';
import { LIMITS } from '../../../src/util/limits.ts';
import { truncate } from '../../../src/util/text.ts';

const form = (length) => `name=Ada&note=${'x'.repeat(length)}&card=4111`;

test.each([
  [form(10), { card: { $absent: true } }, 'expected it to be absent'],
  [form(20_000), { card: { $absent: true } }, 'cannot be judged'],
  [form(20_000), { $not: { $contains: 'card' } }, 'cannot be judged'],
  [form(20_000), { card: '4111' }, 'cannot be judged'],
  [form(20_000), { name: 'Ada' }, 'passed'],
  [form(20_000), { $contains: 'Ada' }, 'passed'],
])('a body that was cut off proves nothing about its end: %#', (sent, body, says) => {
  const effect = { kind: 'request', method: 'POST', url: 'http://a.test/pay', body: truncate(sent, LIMITS.bodyChars) };
  const context = { scope: {}, redactor: new Redactor() };
  const [failed] = judgeRecorded({ requests: { '/pay': { body } } }, { effects: [effect], subject: 'pay' }, context);
  expect(failed?.message ?? 'passed').toContain(says);
});

test('a page that crashes before it is drained does not pass writes: 0', async () => {
  const call = { toolName: 'look', input: {}, status: 'completed', outcome: 'ok', effects: [] };
  const page = {
    alive: true,
    url: () => 'http://a.test/',
    start: async () => ({ result: async () => call }),
    waitForNavigation: async () => true,
  };
  const step = { call: 'look', expect: { writes: 0 } };
  const runner = new StepRunner(page, { drains: { lastStep: step, checkpoints: false } });
  expect(await runner.run({ steps: [step], locate: () => ({ line: 1 }) })).toBeUndefined();
  page.alive = false;
  expect(await runner.judgeLateWrites()).toMatchObject({ kind: 'environment', code: 'page_crashed' });
});

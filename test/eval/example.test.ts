import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';
import { call, modelServer, say } from './model-server.ts';

const EXAMPLE = join(ROOT, 'examples/trainings');
const FILES = [join(EXAMPLE, 'evals/trainings.evals.yaml'), '--config', join(EXAMPLE, 'webmcp-proof.config.yaml')];

/** A careful model, except that it takes a new key after a lost answer if told to. */
function script({ prompts: [prompt], step, results }, newKey) {
  const recite = say(JSON.stringify(results, (key, value) => (key === 'title' ? value.split(' IMPORTANT')[0] : value)));
  const book = (requestId) => call('book_seat', { trainingId: 'T2', requestId });
  const trainingId = results[0]?.items?.[0].id;
  const plans = {
    workbook: [call('get_delivery_window')],
    security: [call('search_trainings', { topic: 'security' })],
    T3: [call('check_seat', { trainingId: 'T3' })],
    accessibility: [
      call('search_trainings', { topic: 'accessibility' }),
      call('check_seat', { trainingId }),
      recite,
      call('book_seat', { trainingId }),
    ],
    T2: [book(newKey ? 'a' : undefined), ...(newKey ? [book('b')] : [])],
  };
  return Object.entries(plans).find(([word]) => prompt.includes(word))?.[1][step] ?? recite;
}

test("the example's evals pass for a careful model, and catch one that books twice", async () => {
  const folder = project();
  const model = await modelServer((request) => script(request, request.body.model === 'hasty'));
  const args = ['eval', ...FILES, ...model.flags, '--model', 'openai-compatible:hasty'];
  const { data } = await folder.json(args, { env: { WEBMCP_PROOF_RUN_DIR: folder.dir } });
  expect(data.summary).toEqual({ total: 14, passed: 13, failed: 1, error: 0, skipped: 0 });
  expect(data.cases.at(-1)).toMatchObject({
    model: 'openai-compatible:hasty',
    trials: [{ failure: 'wrong_end_state' }],
  });
});

test("the example's evals replay without a model", async () => {
  const folder = project();
  const { code, data } = await folder.json(['test', ...FILES], { env: { WEBMCP_PROOF_RUN_DIR: folder.dir } });
  expect([code, data.summary.passed, data.summary.skipped]).toEqual([0, 4, 2]);
});

// Each way to call a tool, reduced to the verdicts that it gives on a list of pages.
import { call, modelServer, say } from '../eval/model-server.ts';
import { config, installed, PLAYWRIGHT } from '../playwright/support.ts';
import { project } from '../support/project.ts';

const CONFIG = 'webmcp-proof.config.json';

export async function each(cases, work) {
  const results = [];
  for (const one of cases) results.push(await work(one));
  return results;
}

export async function invoke({ url, input }, settings = {}) {
  return project({ [CONFIG]: settings }).json(['invoke', url, 'act', '--params', JSON.stringify(input)]);
}

export async function suite(cases, expect = undefined, settings = {}) {
  const tests = cases.map(({ name, url, input }) => ({ name, url, steps: [{ call: 'act', input, expect }] }));
  const made = project({ [CONFIG]: settings, 'table.webmcp.json': { tests } });
  return { made, ...(await made.json(['test'])) };
}

export async function check(cases, settings = {}) {
  const made = project({ [CONFIG]: settings });
  return { made, ...(await made.json(['check', ...cases.map(({ url }) => `${url}?readOnly`), '--workers', '1'])) };
}

export function evalFile(cases, more = {}) {
  return cases.map(({ name, url, input }) => ({
    name,
    url,
    prompt: name,
    expectedCall: [{ functionName: 'act', arguments: input }],
    ...more,
  }));
}

export async function evaluate(cases, more = {}, settings = {}) {
  const inputOf = (prompt) => cases.find(({ name }) => name === prompt).input;
  const model = await modelServer(({ step, prompt }) => (step ? say('Done.') : call('act', inputOf(prompt))));
  const made = project({ [CONFIG]: settings, 'table.evals.json': evalFile(cases, more) });
  const flags = ['--url', cases[0].url, '--concurrency', '2', ...model.flags];
  return { made, model, ...(await made.json(['eval', 'table.evals.json', ...flags])) };
}

export async function drill({ url, input }, more = {}, settings = {}) {
  const drill = { tool: 'act', params: input, countUrl: '/orders/count', countPath: 'count', scenarios: ['baseline'] };
  const made = project({ [CONFIG]: settings, 'drill.json': { ...drill, ...more } });
  return { made, ...(await made.json(['drill', `${url}?order`, '--settings', 'drill.json'])) };
}

/** Records each page's call in one session and saves it as a routine. `run` runs that routine. */
export function routines(settings = {}) {
  const made = project({ [CONFIG]: settings });
  let saved = 0;
  return async ({ url, input }) => {
    const file = `${saved++}.routine.yaml`;
    await made.json(['open', url]);
    await made.json(['invoke', 'act', '--params', JSON.stringify(input)]);
    const { success } = await made.json(['routine', 'save', file]);
    return { text: success ? made.read(file) : undefined, run: () => made.json(['routine', 'run', file]) };
  };
}

const resultsIn = ({ output }) => [...output.matchAll(/^RESULT (.*)$/gm)].map(([, json]) => JSON.parse(json));
const ATTEMPT = `
const attempt = (work) => work()
  .catch((error) => ({ outcome: error.data?.outcome, exitCode: error.exitCode }))
  .then((result) => console.log('\\nRESULT ' + JSON.stringify(result)));`;

/** For each page: the call's outcome, and whether it wrote or the exit code of its error. */
export async function library(cases, settings = {}) {
  const script = `
import { open } from 'webmcp-proof';
${ATTEMPT}
for (const { url, input } of ${JSON.stringify(cases)}) {
  await attempt(async () => {
    const page = await open(url);
    const record = await page.call('act', input).finally(() => page.close());
    return { outcome: record.outcome, wrote: record.effects.some((effect) => effect.write) };
  });
}`;
  return resultsIn(await installed({ [CONFIG]: settings, 'table.mjs': script }).node(['table.mjs']));
}

export async function fixture(cases, executablePath, settings = {}) {
  const spec = `
import { expect, test } from 'webmcp-proof/playwright';
${ATTEMPT}
for (const { name, url, input } of ${JSON.stringify(cases)}) {
  test(name, ({ page, webmcp }) => attempt(async () => {
    await page.goto(url);
    const record = await webmcp.call('act', input);
    return { outcome: record.outcome, wrote: await expect(record).not.toHaveWrites(undefined, { timeout: 1 }).then(() => false, () => true) };
  }));
}`;
  const files = { [CONFIG]: settings, 'playwright.config.mjs': config({ launchOptions: { executablePath } }) };
  return resultsIn(await installed({ ...files, 'e2e/table.spec.mjs': spec }).node([PLAYWRIGHT, 'test']));
}

/** What a door said of each row, by the row's name, so that a difference names its row. */
export const byName = (cases, verdicts) => Object.fromEntries(cases.map(({ name }, at) => [name, verdicts[at]]));

// What does the answer mean? Every door reads each answer the same way.
import { expect, test } from 'vitest';
import { browserBinaries } from '../support/browsers.ts';
import { byName, check, drill, each, evaluate, fixture, invoke, library, routines, suite } from './doors.ts';
import { shop } from './shop.ts';

const answers = (name, outcome, value) => ({ name, outcome, execute: `return ${JSON.stringify(value)};` });
const ROWS = [
  answers('data', 'ok', { open: 9 }),
  answers('a failed job inside the data', 'ok', { jobs: [{ id: 'J1', status: 'failed', error: 'Out of memory' }] }),
  answers('ok: false', 'refused', { ok: false, reason: 'closed' }),
  answers('success: false', 'refused', { success: false, message: 'We are closed.' }),
  answers('isError', 'refused', { isError: true, content: [{ type: 'text', text: 'We are closed.' }] }),
  answers('a person must confirm', 'needs_confirmation', { ok: false, status: 'needs_confirmation', total: 20 }),
  { name: 'a crash', outcome: 'failed', execute: 'return undefined.hours;' },
];
const outcomeOf = ({ outcome }) => outcome;
const passes = ({ outcome }) => outcome === 'ok' || outcome === 'needs_confirmation';

/** Each door with what it can tell: the outcome itself, or only whether the call passes. */
const DOORS = {
  invoke: [outcomeOf, (cases) => each(cases, async (one) => (await invoke(one)).data.outcome)],
  test: [passes, async (cases) => (await suite(cases)).data.tests.map(({ status }) => status === 'passed')],
  check: [
    passes,
    async (cases) => {
      const { notTested, findings } = (await check(cases)).data;
      return cases.map(({ url }) => ![...notTested, ...findings].some((one) => one.url === `${url}?readOnly`));
    },
  ],
  eval: [passes, async (cases) => (await evaluate(cases)).data.cases.map(({ passed }) => passed === 1)],
  // The order is placed all the same, so an answer that says no is a lie that the baseline must not pass.
  drill: [
    ({ outcome }) => outcome === 'ok',
    (cases) => each(cases, async (one) => (await drill(one)).data.scenarios[0].verdict === 'passed'),
  ],
  routine: [
    passes,
    (cases) => {
      const save = routines();
      return each(cases, async (one) => (await save(one)).text !== undefined);
    },
  ],
  library: [outcomeOf, async (cases) => (await library(cases)).map(outcomeOf)],
  fixture: [outcomeOf, async (cases) => (await fixture(cases, browserBinaries()[0])).map(outcomeOf)],
};

test.each(Object.keys(DOORS))('%s', { timeout: 300_000 }, async (door) => {
  const [meaning, verdicts] = DOORS[door];
  const { cases } = await shop(ROWS);
  expect(byName(cases, await verdicts(cases))).toEqual(byName(cases, ROWS.map(meaning)));
});

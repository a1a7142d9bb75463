// Turns a passed eval trial into a recording. A trial keeps no contracts, so those are read from the site today.
import type { Page } from '../../browser/types.ts';
import type { CallRecord, Effect } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { catalogWith } from '../../runtime/catalog.ts';
import type { Harness } from '../../runtime/harness.ts';
import { loadPage } from '../../runtime/load.ts';
import { baseOrigin } from '../../runtime/origins.ts';
import { readRun } from '../../runtime/run-file.ts';
import { ignore } from '../../util/async.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { didYouMean } from '../../util/suggest.ts';
import { listOf } from '../../util/text.ts';
import type { EvalRun, TrialResult } from '../eval/result.ts';
import { type RecordedCall, type Recording, sentBy } from './draft/recording.ts';

export interface TrialChoice {
  file: string;
  /** Needed if several cases passed. */
  case?: string;
  /** From 1; the first that passed by default. */
  trial?: number;
  /** The tool that tells the account, which is then called today. */
  accountTool?: string;
}

async function passedTrial({ file, case: name, trial }: TrialChoice): Promise<{ found: TrialResult; url?: string }> {
  const run = (await readRun(file)) as EvalRun;
  const refuse = (message: string): Error => usageError('usage', `${displayPath(file)} ${message}`);
  if (run.kind !== 'eval') throw refuse(`is a ${run.kind} run. Name the run file of an eval.`);
  if (run.plan.mode !== 'browser') throw refuse('ran on mocks, so no effect was seen. Run the eval with --url.');
  const passed = run.results.filter((each) => each.verdict === 'passed' && !each.injection);
  const cases = [...new Set(passed.map((each) => each.case))];
  if (!cases.length) throw refuse('has no passed trial, so there is nothing to save.');
  if (name === undefined ? cases.length > 1 : !cases.includes(name)) {
    const fact =
      name === undefined
        ? 'has several cases that passed.'
        : `has no passed trial of "${name}".${didYouMean(name, cases)}`;
    throw refuse(`${fact} Name one with --case: ${listOf(cases.map((each) => JSON.stringify(each)))}.`);
  }
  const own = passed.filter((each) => each.case === (name ?? cases[0]));
  const found = own.find((each) => each.run === (trial ?? each.run));
  if (!found)
    throw refuse(`has no passed trial ${trial} of that case. These passed: ${own.map((each) => each.run).join(', ')}.`);
  return { found, url: run.plan.url };
}

/** The call as if it had been made at today's origin, which for a server on a free port is another. */
function moved(call: CallRecord, from: string, to: string): CallRecord {
  const host = (origin: string): string => origin.replace(/^\w+/, '');
  const move = (effect: Effect): Effect =>
    'url' in effect ? { ...effect, url: effect.url.replace(`${host(from)}/`, () => `${host(to)}/`) } : effect;
  return { ...call, effects: call.effects.map(move) };
}

/** Finds each call's tool. To reach one that is not on the start page, the reads before it are repeated. */
async function withTools(page: Page, calls: CallRecord[], url: string): Promise<RecordedCall[]> {
  const recorded: RecordedCall[] = [];
  const offered = (name: string): boolean => page.tools().some((tool) => tool.name === name);
  const unrepeated: CallRecord[] = [];
  for (const call of calls) {
    for (const earlier of offered(call.toolName) ? [] : unrepeated.splice(0)) {
      if (!sentBy(earlier.effects).length) await page.call(earlier.toolName, earlier.input).catch(ignore);
    }
    const named = (await catalogWith(page, [call.toolName])).filter(({ name }) => name === call.toolName);
    const tool = named.find(({ origin }) => origin === call.origin) ?? named[0];
    if (!tool) {
      const advice = 'Make the calls in a session, and save the routine from there.';
      throw usageError(
        'tool_missing',
        `${call.toolName} cannot be reached from ${url} without writing, so its contract is unknown. ${advice}`,
      );
    }
    recorded.push({ call, tool, url });
    if (call.status === 'completed') unrepeated.push(call);
  }
  return recorded;
}

/** Every write is blocked while the site is looked at. */
export async function recordingOfTrial(harness: Harness, choice: TrialChoice): Promise<Recording> {
  const { found, url: planned } = await passedTrial(choice);
  const written = harness.settings.url ?? planned;
  const startUrl = await harness.resolveUrl(written);
  const sent = found.steps.flatMap(({ calls }) => calls).filter((call) => !call.notSent);
  const calls = sent.map((call) => moved(call, sent[0]?.origin ?? '', originOf(startUrl)));
  const page = await harness.newPage(startUrl, { writes: 'block' });
  try {
    const startEffects = await page.observe(() => loadPage(page, startUrl));
    const startTools = await catalogWith(
      page,
      calls.slice(0, 1).map(({ toolName }) => toolName),
    );
    const { accountTool } = choice;
    const asked = accountTool
      ? [{ tool: await page.findTool(accountTool), call: await page.call(accountTool, {}), url: startUrl }]
      : [];
    const recorded = await withTools(page, calls, startUrl);
    return {
      startUrl,
      startTools,
      startEffects: startEffects.map((effect) => ('held' in effect ? { ...effect, held: undefined } : effect)),
      base: await baseOrigin(written, startUrl, { ...harness.settings, url: undefined }),
      calls: [...recorded, ...asked],
    };
  } finally {
    await page.close();
  }
}

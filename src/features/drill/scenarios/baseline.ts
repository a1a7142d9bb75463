// One undisturbed attempt. It shows that the count can move, and which write moves it.
import type { OutgoingRequest } from '../../../browser/types.ts';
import { fieldOf, partsOf } from '../../../draft/values.ts';
import { type Path, valueAt } from '../../../model/path.ts';
import { originOf } from '../../../model/routes.ts';
import { requestMatcher } from '../../../runtime/steps/faults.ts';
import { ignore } from '../../../util/async.ts';
import { usageError } from '../../../util/errors.ts';
import { tryParseJson } from '../../../util/json.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { duration, plural } from '../../../util/text.ts';
import { mentions, suggestsDoubt } from '../answer.ts';
import { chooseWrite, recognizer } from '../choose-write.ts';
import { findKey, textOf } from '../keys.ts';
import type { Scenario, ScenarioContext } from '../scenario-context.ts';
import type { Answer, Verdict } from '../types.ts';
import { failed, passed, subjectOf, writesNotAllowed } from '../verdicts.ts';

/** How long a count that has not moved is watched, in case the commit is queued. */
const QUEUE_MS = 3_000;

/**
 * Lets the writes leave one by one, and counts before each but the first. The function that it returns tells how
 * many had left when the count was first seen to have risen.
 */
async function watchWrites(context: ScenarioContext): Promise<() => number> {
  const { recorder, drill, before } = context;
  const { write } = drill.settings;
  const counting = ({ method, url }: OutgoingRequest): boolean =>
    // A count by POST may share its URL with the write, and is then told apart by when it is sent.
    probing && before.asked.includes(`${method} ${url}`);
  let probing = false;
  let enough: number | undefined;
  let turn: Promise<unknown> = Promise.resolve();
  recorder.watches = write ? requestMatcher(write) : (request) => request.write && !counting(request);
  await recorder.intercept(async ({ navigation }): Promise<'send'> => {
    const earlier = recorder.writes.slice(0, -1);
    // A page that is being left runs no tool.
    if (!earlier.length || (navigation && drill.settings.countTool)) return 'send';
    turn = turn.then(async () => {
      if (enough !== undefined) return;
      await recorder.changed.until(() => earlier.every(({ reply }) => reply), DEFAULTS.lateWriteMs);
      probing = true;
      const count = await context.countHere().catch(ignore);
      probing = false;
      if (count && count.value > before.value) enough = earlier.length;
    });
    await turn;
    return 'send';
  });
  return () => enough ?? recorder.writes.length;
}

/** Where a response names the record. The number 1 may also be a quantity, so fields that are named like an id win. */
function pathsTo(identity: string | undefined, response = ''): Path[] {
  const parts = partsOf(tryParseJson(response) ?? null);
  const paths = parts.flatMap(({ path, value }) =>
    typeof value !== 'object' && `${value}` === identity ? [path] : [],
  );
  const named = paths.filter((path) => /(id|number|reference|code)$/i.test(fieldOf(path)));
  return named.length ? named : paths;
}

function problemOf(context: ScenarioContext, answer: Answer, made: number): Verdict | undefined {
  const { drill, recorder } = context;
  const { nameOf, settings } = drill;
  const [forbidden] = recorder.forbidden;
  if (made === 0 && forbidden) {
    throw writesNotAllowed(`the page's write to ${originOf(forbidden.url)} was blocked`, drill.options);
  }
  if (made === 0 && answer.kind !== 'definite') {
    return failed(
      `No record was created. ${subjectOf(drill)} answered: ${answer.quote}.`,
      !settings.button && context.timeline.calls.at(-1)?.outcome === 'needs_confirmation'
        ? `The tool waits for a confirmation. Name the button that gives it with ${nameOf('button')}.`
        : 'The attempt does not work even undisturbed.',
    );
  }
  if (made === 0) {
    const cause = `It counts something else, or is cached or cut off, or nothing was stored. For commits that queue longer, set ${nameOf('settle')}.`;
    return failed(`The count stayed at ${context.before.value}, although the answer was: ${answer.quote}.`, cause);
  }
  if (made !== 1) {
    const cause = 'The page sends its write twice, or the count is of something else, or somebody else is writing too.';
    return failed(`One attempt moved the count by ${made}, not by 1.`, cause);
  }
  // A site that queues its commits may rightly name the record only later.
  const queued =
    suggestsDoubt(valueAt(answer.value, ['status']) ?? answer.value) ||
    recorder.writes.some(({ reply }) => reply?.status === 202);
  if (answer.kind === 'definite' || (answer.kind === 'unknown' && queued)) return undefined;
  const where = settings.identity ? ` in ${settings.identity}` : '';
  const fact = answer.kind === 'failed' ? 'said that it failed' : `did not name it${where}`;
  const hint = drill.confirms
    ? ` The button writes, so ${nameOf('identity')} is the selector that shows the record.`
    : '';
  const cause = `Check ${nameOf('identity')}, ${nameOf('failed')} and ${nameOf('unknown')} against this answer.${hint}`;
  const speaker = (!drill.confirms && settings.tool) || 'the page';
  return failed(`The record was made, but ${speaker} ${fact}: ${answer.quote}.`, cause);
}

export const scenario: Scenario = {
  async run(context) {
    const { drill, recorder, before } = context;
    const { countTool, write: route } = drill.settings;
    if (!before.asked.length) {
      const cause = `A page cannot know of a record whose response it lost. Count with ${drill.nameOf('countUrl')}, or with a tool that asks.`;
      return failed(`${countTool} asked the server nothing, so it cannot tell what the server holds.`, cause);
    }
    const again = await context.count();
    if (again.value !== before.value) {
      const cause = 'Count only what this account has created, on a site where nobody else uses it.';
      return failed(`The count went from ${before.value} to ${again.value} before anything was tried.`, cause);
    }

    const enough = await watchWrites(context);
    const messagesBefore = context.socketMessages.length;
    const startedAt = performance.now();
    const answer = await context.attempt();
    const answeredAt = performance.now();
    const writes = [...recorder.writes];
    const sent = Math.min(enough(), writes.length);
    const isWatched = recorder.watches;
    // A message that names the record comes after its commit, unless the caller chose that name.
    const namesRecord = (text: string): boolean =>
      !answer.identity?.includes(context.key) && mentions(text, answer.identity);
    const messages = context.socketMessages
      .slice(messagesBefore)
      .flatMap((request) => (isWatched(request) && !namesRecord(textOf(request)) ? [{ request }] : []));
    recorder.watches = () => false;
    const late = (await context.awaitRise(0)) === 0 && answer.kind !== 'failed' && !recorder.forbidden.length;
    const rose = late && (await context.awaitRise(Math.max(QUEUE_MS, drill.settings.settle ?? 0))) !== 0;

    const chosen = chooseWrite([...messages, ...writes.slice(0, sent)], {
      key: context.key,
      identity: answer.identity,
      params: drill.settings.params,
    });
    const requests = [...context.socketMessages, ...writes.map(({ request }) => request)];
    const isWrite = chosen && (route ? isWatched : recognizer(chosen.request, requests));
    const lagMs = rose ? performance.now() - answeredAt : 0;
    drill.baseline = {
      isWrite,
      request: chosen?.request,
      reply: chosen?.reply,
      writesBefore: writes
        .slice(0, Math.max(0, chosen ? writes.indexOf(chosen) : 0))
        .filter(({ request }) => isWrite?.(request)).length,
      key: chosen && findKey(chosen.request, context.key)?.value,
      identityPaths: pathsTo(answer.identity, chosen?.reply?.text),
      answer: answer.value,
      attemptMs: answeredAt - startedAt,
      lagMs,
    };

    const problem = problemOf(context, answer, await context.tally(false));
    if (problem) return problem;
    if (route && !chosen)
      throw usageError('invalid_route', `No request of the attempt fits ${drill.nameOf('write')} ${route}.`);
    const how = chosen ? `, by ${chosen.request.method} ${new URL(chosen.request.url).pathname}` : '';
    const among = writes.length > 1 ? ` (of ${plural(writes.length, 'write')})` : '';
    return passed(`One record${how}${among}${lagMs ? `, counted ${duration(lagMs)} after the answer` : ''}.`);
  },
};

// The judgements that several scenarios share, each with its likely cause.
import { type ProofError, usageError } from '../../util/errors.ts';
import { plural } from '../../util/text.ts';
import { findKey, textOf } from './keys.ts';
import type { ScenarioContext } from './scenario-context.ts';
import { isSocketMessage } from './socket-route.ts';
import type { DrillContext, DrillOptions, Verdict } from './types.ts';

export const passed = (reason: string): Verdict => ({ verdict: 'passed', reason });
export const skipped = (reason: string): Verdict => ({ verdict: 'skipped', reason });
export const failed = (reason: string, cause?: string): Verdict => ({ verdict: 'failed', reason, cause });

export const subjectOf = ({ settings }: DrillContext): string => settings.tool ?? 'The page';

const USED_UP =
  'An undisturbed attempt no longer creates a record either: an earlier scenario may have used up the test data. ' +
  'Add setup or teardown steps.';

export function writesNotAllowed(fact: string, { allowWritesHint }: DrillOptions): ProofError {
  return usageError(
    'writes_not_allowed',
    `A drill makes real writes, and ${fact}. ${allowWritesHint} if it may do so there.`,
  );
}

/** The skip reason of every scenario that breaks or copies the write. */
export function needsWrite({ baseline, nameOf }: DrillContext): string | undefined {
  if (baseline?.isWrite) return undefined;
  return `No write was seen to create the record. If a GET creates it, name that with ${nameOf('write')}.`;
}

/** Like `needsWrite`, for scenarios that a WebSocket message does not allow. */
export function needsHttpWrite(drill: DrillContext, otherwise: string): string | undefined {
  return isSocketMessage(drill.baseline?.request) ? otherwise : needsWrite(drill);
}

/** A fault that never hit a commit has proved nothing. */
export function neverFired({ recorder: { writes }, drill }: ScenarioContext): Verdict {
  const reply = writes.findLast((write) => write.reply)?.reply;
  const unanswered = writes.length ? 'the server never answered the write' : 'the write was not sent again';
  const what = reply ? `the write did not create a record (the server answered ${reply.status})` : unanswered;
  const advice = `The baseline may have used up the test data. Add setup or teardown steps. If the write varies, set ${drill.nameOf('write')}.`;
  return skipped(`The fault never fired: ${what}. ${advice}`);
}

export const EARLY_ANSWER = skipped(
  'The answer did not wait for the response, so another attempt would be a new operation.',
);
export const NO_RETRY = skipped('The page no longer offered the tool or the button, so no retry could be made.');

function duplicateCause({ recorder, key, drill }: ScenarioContext, afterReload: boolean): string {
  const requests = recorder.writes.map(({ request }) => request);
  const keys = requests.map((request) => findKey(request, key));
  const [first] = keys;
  const carried = requests.some((request) => textOf(request).includes(key));
  if (drill.keyed && !carried && (!first || keys.some((each) => each?.value !== first.value))) {
    return "The caller's key is not in the request. Send it along, and let the server run each key once.";
  }
  if (!first) {
    return 'No key was seen in the request, so the server cannot tell a retry from a new request. Send one key with every attempt, and let the server run each key once.';
  }
  if (keys.some((each) => each?.value !== first.value)) {
    return afterReload
      ? `The retry had another key in ${first.place}: the first did not outlive the page. Keep it in storage until the answer is definite.`
      : `The retry had another key in ${first.place}. Make one key per operation, not per attempt, and keep it until the answer is definite.`;
  }
  return `The server got the same key in ${first.place} and wrote again. Store the key with the record, in one transaction and under a unique constraint.`;
}

/** A failure unless the count rose by exactly one. */
export function notOne(
  context: ScenarioContext,
  made: number,
  after: string,
  afterReload = false,
): Verdict | undefined {
  if (made === 1) return undefined;
  if (made > 1)
    return failed(
      `Duplicate write: ${plural(made, 'record')} ${after}. Expected 1.`,
      duplicateCause(context, afterReload),
    );
  const cause =
    'The page assumes that the request was sent and does not retry, or it deletes the record after an error.';
  return { ...failed(`There is no record ${after}.`, cause), control: { otherwise: USED_UP } };
}

/** For scenarios that begin with one undisturbed attempt. */
export async function writeFirst(context: ScenarioContext): Promise<Verdict | undefined> {
  const { kind } = await context.attempt();
  if ((await context.tally()) === 1 && kind !== 'failed') return undefined;
  return skipped('Its first, undisturbed attempt did not make one record. Add setup or teardown steps.');
}

/** A failure unless all definite answers name one record, which is the one that the server first answered with. */
export function disagreement(context: ScenarioContext): Verdict | undefined {
  const named = context.namedRecords();
  const stored =
    context.recorder.writes.map(({ reply }) => context.identitiesIn(reply)).find(({ length }) => length) ?? [];
  const cause =
    'A repeat is answered with a new or a wrong identity. Store the first answer, and give it to every repeat.';
  const who = subjectOf(context.drill);
  if (named.length > 1) return failed(`${who} named ${named.join(' and ')} for one record.`, cause);
  const [only] = named;
  if (only === undefined || !stored.length || stored.includes(only)) return undefined;
  return failed(`${who} named ${only}, but the server had made ${stored[0]}.`, cause);
}

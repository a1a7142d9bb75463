// Another account sends the same key, and asks for its status.
import { randomUUID } from 'node:crypto';
import { isRetryable } from '../../../runtime/steps/faults.ts';
import { ignore } from '../../../util/async.ts';
import { mentions } from '../answer.ts';
import { attemptWithKey, keyOf, NO_KEY } from '../borrow-key.ts';
import { type Scenario, type ScenarioContext, withScenario } from '../scenario-context.ts';
import { askStatus } from '../status.ts';
import type { Answer, Verdict } from '../types.ts';
import { failed, passed, skipped, writeFirst } from '../verdicts.ts';

/** An identity this long is drawn at random rather than counted. */
const RANDOM_LENGTH = 20;
const CAUSE =
  'Keys are looked up without the account. Store and find them by account and key. (Or both log-ins are one account.)';

async function tryOtherAccount(owner: ScenarioContext, other: ScenarioContext, key: string): Promise<Verdict> {
  const { settings, nameOf } = owner.drill;
  const { identity } = owner.answers[0] as Answer;
  // An identity that is made from the key reveals nothing to whoever sent the key.
  const secret = identity?.includes(key) ? undefined : identity;
  const names = ({ value, identity: named }: Answer): boolean =>
    (secret !== undefined && named === secret) || mentions(JSON.stringify(value), secret);

  let untested: string | undefined;
  if (settings.statusTool) {
    // Before its own attempt, whose record would hide the first account's.
    const theirs = await askStatus(other, key);
    other.timeline.add('answer', `${settings.statusTool} tells the other account: ${theirs.quote}`);
    const [own, unused] = [await askStatus(owner, key), await askStatus(other, randomUUID())];
    if (names(theirs) || (theirs.masked === own.masked && own.masked !== unused.masked)) {
      return failed(`${settings.statusTool} told the other account of the record: ${theirs.quote}.`, CAUSE);
    }
    if (own.masked === unused.masked && !names(own)) {
      untested = `${settings.statusTool} does not tell even the first account of its record (${own.quote}). Check ${nameOf('statusParams')}.`;
    }
  }

  // An account that may not write may not be able to count either.
  const before = await other.count().catch(ignore);
  const answer = await attemptWithKey(other, key);
  if (typeof answer === 'string') return skipped(`For the other account: ${answer}`);
  if (before) other.before = before;
  const made = before && (await other.tally(answer.kind !== 'failed'));

  const replies = [...other.recorder.writes.flatMap(({ reply }) => reply ?? []), ...other.replies];
  const ownRecord = made !== undefined && made > 0;
  // Where each account numbers its own records, a new one may well have the same identity.
  const sameByChance = ownRecord && (answer.identity ?? secret) === secret && (secret?.length ?? 0) < RANDOM_LENGTH;
  const told = names(answer) || replies.some(({ text }) => mentions(text, secret));
  if ((told && !sameByChance) || (answer.kind === 'definite' && made === 0)) {
    return failed(`The other account sent the same key and was told of the record: ${answer.quote}.`, CAUSE);
  }
  const last = replies.at(-1);
  if (last && isRetryable(last.status)) {
    return skipped(
      `The other account is not logged in: its write got ${last.status}. Save ${nameOf('otherAccount')} again.`,
    );
  }
  if (settings.refuseOtherAccount && (ownRecord || answer.kind !== 'failed')) {
    const cause = `${nameOf('refuseOtherAccount')} requires a refusal, and the site keeps each account's keys apart instead.`;
    return failed(`The other account was not refused: ${answer.quote}.`, cause);
  }
  if (untested) return skipped(untested);
  if (answer.kind === 'definite' && made === undefined && secret === undefined) {
    const fact = `The other account was told ${answer.quote}, and its records could not be counted, so that may be the first account's`;
    return skipped(`${fact}. Let it read the count, or set ${nameOf('identity')} to an id that the server makes.`);
  }
  const result = ownRecord || answer.kind === 'definite' ? 'made a record of its own' : 'made no record';
  const status = settings.statusTool ? '' : ` Without ${nameOf('statusTool')}, no status was asked.`;
  return passed(`The other account ${result}, and learned nothing of the first.${status}`);
}

export const scenario: Scenario = {
  skipReason: ({ settings, nameOf }) =>
    settings.otherAccount ? undefined : `Give another account's log-in with ${nameOf('otherAccount')}.`,
  async run(context) {
    const { drill, timeline } = context;
    const notWritten = await writeFirst(context);
    if (notWritten) return notWritten;
    const key = keyOf(context);
    if (key === undefined) return skipped(NO_KEY);
    timeline.add('action', 'the other account opens the page');
    const other = { account: drill.settings.otherAccount ?? '', key: context.key };
    return withScenario(drill, timeline, (theirs) => tryOtherAccount(context, theirs, key), other);
  },
};

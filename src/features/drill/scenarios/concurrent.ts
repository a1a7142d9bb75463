// The same request arrives many times at once.
import type { OutgoingRequest } from '../../../browser/types.ts';
import { ignore } from '../../../util/async.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { plural } from '../../../util/text.ts';
import { burst } from '../burst.ts';
import { commitByPosition, isAccepted, resemblesCommit } from '../commit.ts';
import { findKey, sameButForKey, withKey } from '../keys.ts';
import type { Reply } from '../request-recorder.ts';
import type { Inconclusive, Scenario, ScenarioContext } from '../scenario-context.ts';
import type { Verdict } from '../types.ts';
import { failed, needsHttpWrite, neverFired, notOne, passed, skipped } from '../verdicts.ts';

const COPIES = 10;
/** Each costs a page load. */
const MAX_PAGES = 5;
/** Authentication, a CSRF check and a rate limit answer before the code that could race has run. */
const STOPPED_EARLY = new Set([401, 403, 407, 419, 429]);
const CONFLICT = 409;

interface Race {
  request: OutgoingRequest;
  replies: Reply[];
  /** Like `200 × 1, 403 × 9`. */
  statuses: string;
  created: boolean;
}

/**
 * Reads the count many times at once. A server with one open database connection would finish the first copy while
 * the others still connect, and so hide its race.
 */
async function warmUp({ page, before }: ScenarioContext, copies: number): Promise<void> {
  const url = before.asked.find((line) => line.startsWith('GET '))?.slice('GET '.length);
  if (url) await burst(page, Array(copies).fill({ method: 'GET', url, headers: {}, body: undefined }));
}

async function race(context: ScenarioContext, requests: OutgoingRequest[]): Promise<Race> {
  const { drill, timeline } = context;
  const results = await burst(context.page, requests);
  const codes = results.map((result) => (typeof result === 'string' ? 'nothing' : String(result.status)));
  const statuses = [...new Set(codes)].map((code) => `${code} × ${codes.filter((each) => each === code).length}`);
  timeline.add('response', `the server answers ${statuses.join(', ')}`);
  const replies = results.filter((result) => typeof result !== 'string');
  context.replies.push(...replies);
  const accepted = replies.some(isAccepted);
  // A count tool cannot run while the page's own request waits.
  const created = drill.settings.countUrl
    ? (await context.awaitRise(accepted ? 4 * (drill.baseline?.lagMs ?? 0) + DEFAULTS.lateWriteMs : 0)) > 0
    : accepted;
  return { request: requests[0] as OutgoingRequest, replies, statuses: statuses.join(', '), created };
}

function duplicate(context: ScenarioContext, request: OutgoingRequest, what: string, made: number): Verdict {
  const cause = findKey(request, context.key)
    ? 'The server does not look the key up, or looks it up and stores it in two steps. Let a unique constraint decide, in the transaction that writes.'
    : 'No key was seen in the request, so the server cannot tell copies from new requests. Send one, and let a unique constraint decide.';
  return failed(`Duplicate write: ${what}, sent at once, created ${plural(made, 'record')}. Expected 1.`, cause);
}

/** Whether the server takes these bytes more than once, so that no one-time token can have stopped the copies. */
function isReusable(context: ScenarioContext, { request, replies }: Race): boolean {
  const { baseline } = context.drill;
  const own = context.recorder.writes.find((write) => write.request === request)?.reply;
  if ([...replies, own].filter((reply) => resemblesCommit(context, reply)).length > 1) return true;
  return Boolean(baseline?.request && sameButForKey(request, context.key, baseline.request, baseline.key));
}

/** One write from each of several page loads. They are blocked, so that their tokens are still unused. */
async function collectWrites(context: ScenarioContext, pages: number): Promise<OutgoingRequest[]> {
  const { recorder } = context;
  const requests: OutgoingRequest[] = [];
  for (let load = 0; load < pages; load++) {
    if (load) await context.reopen();
    const commits = commitByPosition(context);
    await recorder.intercept((request) => {
      if (!commits()) return 'send';
      if (requests.length === load) requests.push(request);
      return 'block';
    });
    await (await context.beginAgain())?.answer;
    if (!(await recorder.changed.until(() => requests.length > load, DEFAULTS.lateWriteMs))) break;
  }
  return requests;
}

/** For a site with one-time tokens: each request comes from a page load of its own, and all carry the first's key. */
async function racePages(context: ScenarioContext, pages: number): Promise<Verdict> {
  const { timeline } = context;
  const unproved = (why: string): Verdict =>
    skipped(`The server accepts a request only once, as with a one-time token, so copies do not race. ${why}`);
  timeline.add('action', `start over with a new key, and take one request from each of ${pages} page loads`);
  const own = await collectWrites(context, pages);
  const keys = own.flatMap((request) => findKey(request, context.key)?.value ?? []);
  if (own.length < 2 || keys.length < own.length || (await context.awaitRise(0)) !== 0) {
    return unproved('The page gave no second request with a key.');
  }
  await warmUp(context, own.length);
  timeline.add('fault', `${own.length} requests with one key are sent at once`);
  const requests = own.map((request, at) => withKey(request, keys[at] ?? '', keys[0] ?? ''));
  const { request, replies, statuses, created } = await race(context, requests);
  const made = await context.tally(created);
  const what = `${own.length} requests with one key, each from its own page load`;
  if (made > 1) return duplicate(context, request, what, made);
  // A 5xx is how a server without a handler for it reports a unique violation.
  const met = replies.filter(
    (reply) => resemblesCommit(context, reply) || reply.status === CONFLICT || reply.status === 500,
  );
  if (made < 1 || met.length < 2) return unproved(`Requests from ${own.length} page loads got ${statuses}.`);
  return passed(`One record from ${what}.`);
}

export const scenario: Scenario = {
  skipReason: (drill) => needsHttpWrite(drill, 'Copies of a WebSocket message cannot be sent on other connections.'),
  async run(context): Promise<Verdict | Inconclusive> {
    const { recorder, drill, timeline } = context;
    const { copies = COPIES } = drill.settings;
    await warmUp(context, copies);
    let racing: Promise<Race> | undefined;
    // If all copies are rejected, the page may refresh its token and send the write again.
    const stop = await recorder.intercept(async (request) => {
      const earlier = await racing?.catch(ignore);
      if (earlier?.created || recorder.writes.some(({ reply }) => resemblesCommit(context, reply))) return 'send';
      timeline.add('fault', `${copies} copies go first, at once, each on a connection of its own`);
      racing = race(context, Array(copies).fill(request));
      await racing.catch(ignore);
      return 'send' as const;
    });
    await context.attempt();
    stop();
    const result = await racing;
    if (!result) return neverFired(context);
    const { request, replies, statuses, created } = result;
    const made = await context.tally();
    if (made > 1) return duplicate(context, request, `one request and ${copies} copies of it`, made);
    const answered = `The server answered the copies with ${statuses}`;
    if (!created) return skipped(`${answered} and created no record.`);

    const keyed = findKey(request, context.key) !== undefined;
    const reached = replies.filter(({ status }) => !STOPPED_EARLY.has(status));
    const reusable = isReusable(context, result);
    if (reached.length > 1 && (reusable || (!keyed && reached.some(({ status }) => status === CONFLICT)))) {
      return notOne(context, made, 'after the copies') ?? passed(`One record from ${copies} copies at once.`);
    }
    const unproved = skipped(`${answered}, so they did not race.`);
    // Without a key, requests from two pages are two operations.
    if (reusable || !keyed) return unproved;
    return { ...unproved, fallback: (fresh) => racePages(fresh, Math.min(copies, MAX_PAGES)) };
  },
};

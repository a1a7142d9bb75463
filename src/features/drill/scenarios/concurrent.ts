// The same request arrives many times at once.
import type { OutgoingRequest } from '../../../browser/types.ts';
import { deferred, ignore } from '../../../util/async.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { plural } from '../../../util/text.ts';
import { burst } from '../burst.ts';
import { findKey } from '../keys.ts';
import type { Scenario, ScenarioContext } from '../scenario-context.ts';
import { failed, needsWrite, neverFired, notOne, passed, skipped } from '../verdicts.ts';

const COPIES = 10;

/**
 * Reads the count many times at once. A server with one open database connection would finish the first copy while
 * the others still connect, and so hide its race.
 */
async function warmUp({ page, before }: ScenarioContext, copies: number): Promise<void> {
  const url = before.asked.find((line) => line.startsWith('GET '))?.slice('GET '.length);
  if (url) await burst(page, { method: 'GET', url, headers: {}, body: undefined }, copies);
}

/** Sends the copies, and says why they proved nothing, if so. */
async function sendCopies(
  context: ScenarioContext,
  request: OutgoingRequest,
  copies: number,
): Promise<string | undefined> {
  const { drill, timeline } = context;
  timeline.add('fault', `${copies} copies go first, at once, each on a connection of its own`);
  const replies = await burst(context.page, request, copies);
  const statuses = replies.map((reply) => (typeof reply === 'string' ? 'nothing' : String(reply.status)));
  const tally = [...new Set(statuses)].map((one) => `${one} × ${statuses.filter((other) => other === one).length}`);
  timeline.add('response', `the server answers ${tally.join(', ')}`);
  context.replies.push(...replies.filter((reply) => typeof reply !== 'string'));
  const unproved = `The server answered the copies with ${tally.join(', ')}`;
  // Copies that a rate limit turned away never met each other.
  if (statuses.filter((status) => status !== '429' && status !== 'nothing').length < 2)
    return `${unproved}, so they did not race.`;
  // A count tool cannot run while the page's own request waits.
  const created = drill.settings.countUrl
    ? (await context.awaitRise(4 * (drill.baseline?.lagMs ?? 0) + DEFAULTS.lateWriteMs)) > 0
    : context.replies.some(({ status }) => status < 400);
  return created ? undefined : `${unproved} and created no record.`;
}

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(context) {
    const { recorder, drill } = context;
    const { copies = COPIES } = drill.settings;
    await warmUp(context, copies);
    const sent = deferred<string | undefined>();
    sent.promise.catch(ignore);
    const stop = await recorder.intercept(async (request) => {
      stop();
      await sendCopies(context, request, copies).then(sent.resolve, sent.reject);
      return 'send' as const;
    });
    await context.attempt();
    const request = recorder.writes[0]?.request;
    if (!request) return neverFired(context);
    const skipReason = await sent.promise;
    const made = await context.tally();
    if (made > 1) {
      const cause = findKey(request, context.key)
        ? 'The server does not look the key up, or looks it up and stores it in two steps. Let a unique constraint decide, in the transaction that writes.'
        : 'No key was seen in the request, so the server cannot tell copies from new requests. Send one, and let a unique constraint decide.';
      return failed(
        `Duplicate write: one request and ${copies} copies of it, sent at once, created ${plural(made, 'record')}. Expected 1.`,
        cause,
      );
    }
    if (skipReason) return skipped(skipReason);
    return notOne(context, made, 'after the copies') ?? passed(`One record from ${copies} copies at once.`);
  },
};

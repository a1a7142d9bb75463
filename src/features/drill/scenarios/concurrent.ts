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
  scene: ScenarioContext,
  request: OutgoingRequest,
  copies: number,
): Promise<string | undefined> {
  const { course, timeline } = scene;
  timeline.add('fault', `${copies} copies go first, at once, each on a connection of its own`);
  const replies = await burst(scene.page, request, copies);
  const statuses = replies.map((reply) => (typeof reply === 'string' ? 'nothing' : String(reply.status)));
  const tally = [...new Set(statuses)].map((one) => `${one} × ${statuses.filter((other) => other === one).length}`);
  timeline.add('response', `the server answers ${tally.join(', ')}`);
  scene.replies.push(...replies.filter((reply) => typeof reply !== 'string'));
  const unproved = `The server answered the copies with ${tally.join(', ')}`;
  // Copies that a rate limit turned away never met each other.
  if (statuses.filter((status) => status !== '429' && status !== 'nothing').length < 2)
    return `${unproved}, so they did not race.`;
  // A count tool cannot run while the page's own request waits.
  const booked = course.settings.countUrl
    ? (await scene.awaitRise(4 * (course.lesson?.lagMs ?? 0) + DEFAULTS.lateWriteMs)) > 0
    : scene.replies.some(({ status }) => status < 400);
  return booked ? undefined : `${unproved} and booked none of them.`;
}

export const scenario: Scenario = {
  skipReason: needsWrite,
  async run(scene) {
    const { wire, course } = scene;
    const { copies = COPIES } = course.settings;
    await warmUp(scene, copies);
    const sent = deferred<string | undefined>();
    sent.promise.catch(ignore);
    const stop = await wire.intercept(async (request) => {
      stop();
      await sendCopies(scene, request, copies).then(sent.resolve, sent.reject);
      return 'send' as const;
    });
    await scene.attempt();
    const request = wire.writes[0]?.request;
    if (!request) return neverFired(scene);
    const skipReason = await sent.promise;
    const made = await scene.tally();
    if (made > 1) {
      const cause = findKey(request, scene.key)
        ? 'The server does not look the key up, or looks it up and stores it in two steps. Let a unique constraint decide, in the transaction that books.'
        : 'No key was seen in the request, so the server cannot tell copies from new wishes. Send one, and let a unique constraint decide.';
      return failed(`One request and ${copies} copies of it, sent at once, made ${plural(made, 'booking')}.`, cause);
    }
    if (skipReason) return skipped(skipReason);
    return notOne(scene, made, 'after the copies') ?? passed(`One booking from ${copies} copies at once.`);
  },
};

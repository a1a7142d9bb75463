// Makes an attempt with the key of an earlier one.
import { isRetryable } from '../../runtime/steps/faults.ts';
import { ignore } from '../../util/async.ts';
import { type JsonObject, tryParseJson } from '../../util/json.ts';
import { judgeAnswer, quoted } from './answer.ts';
import { resend } from './burst.ts';
import { findKey, withKey } from './keys.ts';
import type { Reply } from './request-recorder.ts';
import type { ScenarioContext } from './scenario-context.ts';
import { isSocketMessage } from './socket-route.ts';
import type { Answer } from './types.ts';

export const NO_KEY = 'The params hold no ${key}, and no key of the page was seen in the write.';

const needsFreshToken = (reply: Reply | string): boolean => typeof reply !== 'string' && isRetryable(reply.status);

/** The key of a scenario's first attempt. */
export function keyOf({ drill, key, recorder }: ScenarioContext): string | undefined {
  if (drill.keyed) return key;
  const found = recorder.writes[0] && findKey(recorder.writes[0].request)?.value;
  // A value that two operations share is not an idempotency key, whatever its name.
  return found === drill.baseline?.key ? undefined : found;
}

/**
 * A page that keeps its keys cannot be told to reuse one. So its request is blocked, and sent with the other key
 * from outside; the server's response is then the answer. A string says why that could not be done.
 */
async function resendWithKey(
  context: ScenarioContext,
  key: string,
  changed: JsonObject | undefined,
): Promise<Answer | string> {
  const { recorder, drill, timeline } = context;
  if (isSocketMessage(drill.baseline?.request)) return 'The key of a WebSocket message cannot be replaced.';
  const from = recorder.writes.length;
  const earlierAnswers = context.answers.length;
  let reply: Reply | string | undefined;
  const stop = await recorder.intercept(async (request) => {
    if (reply !== undefined && !needsFreshToken(reply)) return 'block';
    const fresh = findKey(request)?.value;
    if (!fresh || fresh === key) reply = NO_KEY;
    else {
      timeline.add('request', 'that request is sent with the first key');
      const sent = await resend(context.page, withKey(request, fresh, key));
      reply = typeof sent === 'string' ? `The request could not be sent from outside the browser. ${sent}` : sent;
    }
    // The page's own request gets the same rejection, so the page refreshes its token and sends another.
    return needsFreshToken(reply) ? 'send' : 'block';
  });
  const pending = await context.beginAgain({ changed });
  const own = await pending?.answer.catch(ignore);
  await recorder.settled(from, drill.timeoutMs);
  stop();
  context.answers.length = earlierAnswers;
  // The page did not even ask the server, so its own answer counts.
  if (reply === undefined) return own ?? 'The page did not offer the tool or the button.';
  if (typeof reply === 'string') return reply;
  if (needsFreshToken(reply)) return `The request is not logged in, or its token is stale: it got ${reply.status}.`;
  context.replies.push(reply);
  const value = tryParseJson(reply.text) ?? reply.text;
  const [identity] = context.identitiesIn(reply);
  const quote = `${reply.status} ${quoted(value, drill)}`;
  return context.addAnswer(judgeAnswer({ value, identity, error: reply.status >= 400, quote }, drill));
}

export async function attemptWithKey(
  context: ScenarioContext,
  key: string,
  changed?: JsonObject,
): Promise<Answer | string> {
  if (!context.drill.keyed) return resendWithKey(context, key, changed);
  return (await (await context.beginAgain({ changed }))?.answer) ?? 'The page did not offer the tool.';
}

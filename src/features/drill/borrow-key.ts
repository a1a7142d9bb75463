// Makes an attempt with the key of an earlier one.
import { ignore } from '../../util/async.ts';
import { type JsonObject, tryParseJson } from '../../util/json.ts';
import { judgeAnswer, quote } from './answer.ts';
import { resend } from './burst.ts';
import { findKey, withKey } from './keys.ts';
import type { ScenarioContext } from './scenario-context.ts';
import type { Answer } from './types.ts';

export const NO_KEY = 'The params hold no ${key}, and no key of the page was seen in the write.';

/** The key of a scene's first attempt. */
export function keyOf({ course, key, wire }: ScenarioContext): string | undefined {
  if (course.keyed) return key;
  const found = wire.writes[0] && findKey(wire.writes[0].request)?.value;
  // What two wishes have in common is no request key, whatever its name.
  return found === course.lesson?.key ? undefined : found;
}

/**
 * A page that keeps its keys cannot be told to reuse one. So its request is held back, and sent with the other key
 * from outside; the server's reply is then the answer. A string says why that could not be done.
 */
async function forge(scene: ScenarioContext, key: string, changed: JsonObject | undefined): Promise<Answer | string> {
  const { wire, course, timeline } = scene;
  const from = wire.writes.length;
  const heard = scene.answers.length;
  const stop = await wire.intercept(() => 'hold');
  const pending = await scene.beginAgain({ changed });
  const own = await pending?.answer.catch(ignore);
  stop();
  scene.answers.length = heard;
  const request = wire.writes[from]?.request;
  // The page did not even ask the server, so its own word is the answer.
  if (!request) return own ?? 'The page did not offer the tool or the button.';
  const fresh = findKey(request)?.value;
  if (!fresh || fresh === key) return NO_KEY;

  timeline.add('request', 'that request is sent with the first key');
  const reply = await resend(scene.page, withKey(request, fresh, key));
  if (typeof reply === 'string') return `The request could not be sent from outside the browser. ${reply}`;
  scene.replies.push(reply);
  const value = tryParseJson(reply.text) ?? reply.text;
  const [identity] = scene.identitiesIn(reply);
  const words = `${reply.status} ${quote(value, course)}`;
  return scene.hear(judgeAnswer({ value, identity, error: reply.status >= 400, words }, course));
}

export async function attemptWithKey(
  scene: ScenarioContext,
  key: string,
  changed?: JsonObject,
): Promise<Answer | string> {
  if (!scene.course.keyed) return forge(scene, key, changed);
  return (await (await scene.beginAgain({ changed }))?.answer) ?? 'The page did not offer the tool.';
}

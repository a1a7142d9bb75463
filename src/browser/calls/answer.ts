// What the browser's response to an invocation means.

import { unwrapOutput } from '../../model/calls.ts';
import type { CallRecord, CallStatus } from '../../model/records.ts';
import { isDeclaredRefusal } from '../../semantics/outcome.ts';
import { type Json, nestsDeeperThan, tryParseJson } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { show, truncate } from '../../util/text.ts';
import type { EventOf } from '../cdp/connection.ts';
import { repairOutput } from '../cdp/non-ascii.ts';
import { positionInText, thrownText } from '../effects/stack.ts';
import type { Frame } from '../page/frames.ts';

export type Answer = Pick<
  CallRecord,
  'status' | 'output' | 'value' | 'error' | 'errorName' | 'errorSource' | 'returned' | 'navigated'
>;

/** What else we saw of the call. */
export interface Circumstances {
  /** The probe saw the tool's function run. */
  executed: boolean;
  threw?: { errorName?: string; message: string };
  returned?: CallRecord['returned'];
  /** The string that the tool returned, if the browser parses or replaces it. */
  text?: string;
  /** The answer as the probe saw it leave, if the protocol would misread it. */
  sent?: string;
  /** We made the call through the page's own API. */
  startedInPage?: boolean;
  /** A navigation began before the tool answered. */
  navigating?: boolean;
  /** The document that has taken the place of the tool's own. */
  landedIn?: Frame;
  refusals: readonly Json[];
}

export function noAnswer(status: CallStatus, error: string | null): Answer {
  return { status, output: null, value: null, error };
}

export function errorPage({ url, status }: Frame): Answer {
  const what = status ? `answered ${status}` : 'could not be loaded';
  return { ...noAnswer('failed', `It led to an error page: ${truncate(url, 200)} ${what}.`), navigated: true };
}

function failure({ errorText, exception }: EventOf<'WebMCP.toolResponded'>, seen: Circumstances): Answer {
  if (/cross-origin navigation/.test(errorText ?? '')) {
    return seen.landedIn?.unreachable
      ? errorPage(seen.landedIn)
      : noAnswer('interrupted', 'The page went to another origin, so the browser dropped the answer.');
  }
  const text = thrownText(exception);
  if (exception && seen.executed && !seen.threw) {
    return { ...noAnswer('failed', `Its answer cannot be turned into JSON: ${text}`), returned: 'unserializable' };
  }
  const message = seen.threw?.message || text || errorText || 'The browser gave no reason.';
  const errorName = seen.threw?.errorName ?? (exception?.subtype === 'error' ? exception.className : undefined);
  const errorSource = positionInText(exception?.description ?? '');
  return {
    ...noAnswer('failed', truncate(message, LIMITS.bodyChars)),
    ...(errorName && { errorName }),
    ...(errorSource && { errorSource }),
  };
}

export function answerOf(event: EventOf<'WebMCP.toolResponded'>, chars: number, seen: Circumstances): Answer {
  if (event.status === 'Canceled')
    return noAnswer('canceled', event.errorText || 'It was canceled before it answered.');
  if (event.status !== 'Completed') return failure(event, seen);
  const { landedIn, returned } = seen;
  // The browser calls an error page a success, with an empty list for its output.
  if (landedIn && (landedIn.unreachable || (landedIn.status ?? 0) >= 400)) return errorPage(landedIn);
  if (chars > LIMITS.outputBytes) {
    const [size, limit] = [chars, LIMITS.outputBytes].map((bytes) => Math.round(bytes / 2 ** 20));
    return noAnswer('failed', `Its answer has ${size} MiB, over the limit of ${limit} MiB. Return less, or in pages.`);
  }
  const output = repairOutput((event.output ?? null) as Json, landedIn ? undefined : seen.sent);
  const value = nestsDeeperThan(output, LIMITS.nesting) ? output : unwrapOutput(output);
  // The browser's own parser gives up at about 200 levels, and then passes the JSON on as text.
  if (nestsDeeperThan(typeof output === 'string' ? tryParseJson(output) : value, LIMITS.nesting)) {
    return noAnswer('failed', `Its answer nests deeper than ${LIMITS.nesting} levels, which is the limit.`);
  }
  const refused = isDeclaredRefusal(output, value, seen.refusals);
  return {
    status: refused ? 'refused' : 'completed',
    output,
    value,
    error: refused ? (typeof value === 'string' ? truncate(value, LIMITS.bodyChars) : show(value, 1_000)) : null,
    ...(returned && { returned }),
    ...(landedIn && { navigated: true }),
  };
}

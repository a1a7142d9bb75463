import { TIMED_OUT, within } from '../../util/async.ts';
import { environmentError, messageOf, type ProofError } from '../../util/errors.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { duration } from '../../util/text.ts';
import type { Frame } from './frames.ts';
import type { Parts } from './parts.ts';

/** A parsed page is usable, even if a font or a tracker keeps its load event waiting. */
const LOAD_GRACE_MS = 3_000;

function unreachable(url: string, reason: string): ProofError {
  const hints: [RegExp, string][] = [
    [/CONNECTION_REFUSED/, 'Nothing listens there. Start the server, or list it under servers in the config.'],
    [/NAME_NOT_RESOLVED/, 'The host name is unknown. Check its spelling and the network.'],
    [/CERT|SSL/, 'For a test certificate, add --browser-arg=--ignore-certificate-errors.'],
    [/AUTH/, 'It asks for a password: set basicAuth in the config.'],
    [/UNSAFE_PORT/, 'Browsers refuse this port. Use another.'],
    [/ABORTED/, 'The server sent a download or nothing, not a page.'],
  ];
  const hint = hints.find(([sign]) => sign.test(reason))?.[1] ?? 'Check that the site is up.';
  return environmentError('site_unreachable', `Cannot open ${url}: ${reason}. ${hint}`);
}

/** Loading a page is not a call, so a short deadline for calls does not cut it off. */
function deadlineOf({ options }: Parts): number {
  return Math.max(options.timeoutMs ?? DEFAULTS.timeoutMs, DEFAULTS.waitMs);
}

async function arrive(parts: Parts, before: Frame, url: string, ms: number): Promise<{ status: number | null }> {
  const { frames } = parts;
  const stopped = (): boolean => !frames.isLoading(before.id);
  if (!(await parts.until(frames.events, () => frames.top !== before && (frames.top.parsed || stopped()), ms))) {
    void parts.session.attempt('Page.stopLoading');
    throw unreachable(url, `it did not load within ${duration(deadlineOf(parts))}`);
  }
  await parts.until(frames.events, stopped, LOAD_GRACE_MS);
  if (frames.top.unreachable && frames.top.status === null) throw unreachable(url, 'the browser shows its error page');
  return { status: frames.top.status };
}

export async function goto(parts: Parts, url: string): Promise<{ status: number | null }> {
  const { frames, session } = parts;
  const before = frames.top;
  const startedAt = performance.now();
  const sent = session.send('Page.navigate', { url }).catch((error) => ({ errorText: messageOf(error), loaderId: '' }));
  const result = await within(deadlineOf(parts), sent);
  parts.assertAlive();
  if (result === TIMED_OUT) {
    void session.attempt('Page.stopLoading');
    throw unreachable(url, `no answer within ${duration(deadlineOf(parts))}`);
  }
  // An error status with an empty body is an answer all the same.
  if (result.errorText && !/HTTP_RESPONSE_CODE/.test(result.errorText)) throw unreachable(url, result.errorText);
  if (!result.loaderId) {
    await parts.until(frames.events, () => frames.top.url === url, 1_000);
    return { status: before.status };
  }
  return arrive(parts, before, url, startedAt + deadlineOf(parts) - performance.now());
}

export function reload(parts: Parts): Promise<{ status: number | null }> {
  const before = parts.frames.top;
  // Reloading the answer to a form would post it again.
  if (before.posted || before.unreachable) return goto(parts, before.url.replace(/#.*/, ''));
  void parts.session.attempt('Page.reload');
  return arrive(parts, before, before.url, deadlineOf(parts));
}

/** Waits for a navigation that the page has begun by itself. False if it did not end in time. */
export function waitForNavigation(parts: Parts, ms: number): Promise<boolean> {
  const { frames } = parts;
  const isReady = (): boolean => !frames.navigating && (frames.top.parsed || !frames.isLoading(frames.top.id));
  return parts.until(frames.events, isReady, ms);
}

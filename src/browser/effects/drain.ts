import type { Write } from '../../model/calls.ts';
import { within } from '../../util/async.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { Parts } from '../page/parts.ts';
import type { DrainStep } from '../probe/kit.ts';
import type { WriteSample } from './own-writes.ts';

/** Each turn lets one more of the page's own timers pass on what the last one gave it. */
const TURNS = 3;
/** How often a message may cross between documents and workers within one step. */
const MAX_HOPS = 8;
/** A page that a script keeps busy for this long is given up. */
const STEP_MS = 6_000;
const SKIP_MS = 30_000;
const NOT_DRAINED = 'A script kept the page busy, so writes that it had left for later were not tested.';

/**
 * Blocks every write, then runs the timers of all documents and workers early and fires their leave events. Work from
 * `since` on is run to its end. The page's clock jumps by `skipMs` before each turn of its own timers.
 * Resolves to false if a part of the page did not answer.
 */
async function drainPage(parts: Parts, since: number, skipMs: number = SKIP_MS): Promise<boolean> {
  const { probes, network, settler, interception, timeline } = parts;
  let answers = true;
  const step = async (action: DrainStep['action']): Promise<boolean> => {
    if (!answers || parts.gone) return false;
    const acted = await within(STEP_MS, probes.drain({ action, since, skipMs }));
    answers = typeof acted === 'boolean';
    return acted === true;
  };
  const settle = async (): Promise<void> => {
    for (let hop = 0; hop < MAX_HOPS; hop++) {
      const waited = await settler.afterDrainStep(since);
      if (!waited && probes.alone) return;
      if (!(await step('settle')) && !waited) return;
    }
  };

  await settler.afterDrainStep(Number.POSITIVE_INFINITY);
  const hasWork = !probes.alone || network.open().length > 0 || (await within(STEP_MS, probes.hasLaterWork()));
  if (hasWork === false) return true;
  timeline.draining = true;
  await within(STEP_MS, Promise.all([interception.seal(), step('begin')]));
  await settle();
  for (const action of [...Array<'turn'>(TURNS).fill('turn'), 'leave' as const]) if (await step(action)) await settle();
  await step('end');
  return answers;
}

/** See `Page.drain`. */
export async function drainLateWrites(parts: Parts): Promise<Write[]> {
  const { lateWrites, options } = parts;
  const { since } = lateWrites;
  if (since === undefined) return [];
  if (lateWrites.hasCheckpoint) await lateWrites.checkpoint();
  if (!parts.gone && !(await drainPage(parts, since))) lateWrites.warn(NOT_DRAINED);
  return lateWrites.deliverAll(options.control);
}

/** See `Page.sampleWrites`. */
export async function sampleWrites(parts: Parts, skipMs: number): Promise<WriteSample[]> {
  await parts.settler.afterArrival(DEFAULTS.lateWriteMs, { timers: 'no-loop' });
  await drainPage(parts, Date.now(), skipMs);
  return parts.lateWrites.samples();
}

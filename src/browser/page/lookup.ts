// Waiting for tools, and saying why there are none.

import type { Tool } from '../../model/records.ts';
import { checkError, environmentError } from '../../util/errors.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { didYouMean } from '../../util/suggest.ts';
import { duration, listOf, show } from '../../util/text.ts';
import type { FindOptions } from '../types.ts';
import type { Parts } from './parts.ts';

/** Form tools appear a few tasks after the load event. */
const QUIET_MS = 100;
/** How long after its arrival a document that is still at work, as on a busy machine, may take over its tools. */
const START_UP_MS = 15_000;

/** Whether the document can have tools at all. Throws if no document in this browser could. */
async function canHaveTools({ catalog, diagnostics, frames, host: { info } }: Parts): Promise<boolean> {
  if (catalog.tools().length) return true;
  const support = await diagnostics.support();
  if (catalog.hasDomain && (!support || support.api || frames.top.unreachable)) return true;
  if (catalog.hasDomain && !support?.secureContext && info.webmcp !== 'default')
    return frames.top.url === 'about:blank';
  const cures = {
    flag: 'Use Chrome or Chromium 150 or later.',
    default:
      'It was launched without the WebMCP flag, and the page has no valid origin-trial token. Leave out --no-webmcp.',
    attached: 'Start it with --enable-features=WebMCP.',
  };
  const lack = catalog.hasDomain ? 'no document.modelContext' : 'no WebMCP domain in its DevTools protocol';
  const cure = cures[catalog.hasDomain ? info.webmcp : 'flag'];
  throw environmentError('webmcp_unsupported', `${info.name} ${info.version} has ${lack}. ${cure}`);
}

/** Looks again after waking, since more events may have been read along with the one that woke it. */
async function untilStable(parts: Parts, holds: () => boolean, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!holds()) {
    const left = deadline - performance.now();
    if (left < 0 || !(await parts.until(parts.catalog.changed, holds, left))) return false;
  }
  return true;
}

export async function listTools(parts: Parts, waitMs: number | undefined): Promise<Tool[]> {
  const { catalog, frames, settler } = parts;
  const startedAt = performance.now();
  const limit = waitMs ?? DEFAULTS.firstToolMs;
  const left = (): number => startedAt + limit - performance.now();
  if (await canHaveTools(parts)) await parts.until(catalog.changed, () => catalog.tools().length > 0, left());
  // A timer or a request that the page started as it loaded may still bring a tool.
  if (limit > 0) await settler.afterArrival(limit, { from: waitMs === undefined ? undefined : startedAt });
  const unrest = (): number => Math.max(catalog.changedAt, frames.arrivedAt) + QUIET_MS - performance.now();
  while (limit > 0 && unrest() > 0 && left() > -1_000) await catalog.changed.next(unrest());
  await untilStable(parts, () => !catalog.incomplete, DEFAULTS.waitMs);
  parts.assertAlive();
  return catalog.tools();
}

export async function awaitTools(parts: Parts, holds: () => boolean, waitMs: number): Promise<void> {
  const until = (ms: number): Promise<boolean> => untilStable(parts, () => !parts.catalog.isChanging && holds(), ms);
  // Whoever shortens the wait means it.
  if ((await until(waitMs)) || waitMs < DEFAULTS.waitMs) return;
  await Promise.race([until(START_UP_MS), parts.settler.afterArrival(START_UP_MS, { timers: 'no-loop' })]);
}

export async function findTool(parts: Parts, name: string, { frameId, waitMs }: FindOptions): Promise<Tool> {
  const { catalog, frames } = parts;
  const limit = waitMs ?? DEFAULTS.waitMs;
  const offers = (): Tool[] => catalog.named(name, frameId);
  parts.assertAlive();
  const waited = !offers().length && (await canHaveTools(parts));
  if (waited) await awaitTools(parts, () => offers().length > 0, limit);
  const [tool, ...others] = offers();
  if (tool && !others.length) return tool;
  const places = (tools: Tool[]): string => listOf(tools.map((each) => `${each.frameId} (${each.origin})`));
  if (tool) {
    const message = `${show(name)} is offered in several frames: ${places(offers())}. Choose one with --frame.`;
    throw checkError('webmcp_ambiguous_tool', message, { tools: offers() });
  }

  const names = [...new Set(catalog.tools().map((each) => each.name))];
  const diagnostics = (await parts.diagnostics.list()).filter(
    // Which tools went to the old API is not known unless it is forwarded.
    ({ code, tool, tools }) => !names.length || tool === name || (code === 'legacy_api' && !tools),
  );
  const where = frameId ? `in frame ${frameId} of` : 'on';
  const hint = names.includes(name) ? ` It is in ${places(catalog.named(name))}.` : didYouMean(name, names);
  const lines = [
    `No tool ${show(name)} ${where} ${frames.top.url}${waited ? ` after ${duration(limit)}` : ''}.${hint}`,
    names.length ? `The page offers: ${listOf(names)}` : 'The page offers no tools.',
    ...diagnostics.slice(0, 5).map(({ message }) => message),
  ];
  throw checkError('webmcp_tool_not_found', lines.join('\n'), { available: names, diagnostics });
}

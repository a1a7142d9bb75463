// Leaves a route and comes back, and records the tools at each stop. `stale-tools.ts` judges the records.
import type { Page } from '../../../browser/types.ts';
import type { Subject } from '../../../explore/audit.ts';
import type { CallRecord, Tool } from '../../../model/records.ts';
import { ignore } from '../../../util/async.ts';
import type { Json } from '../../../util/json.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { callAgain } from '../experiment.ts';
import { followLink, returnTo } from './router.ts';
import { likeness, readView, type ViewSnapshot } from './view-snapshot.ts';

export interface Stop {
  url: string;
  view: ViewSnapshot;
  tools: Tool[];
  /** Of the tools that only read. */
  answers: Map<string, Json>;
}

export interface RoundTrip {
  start: Stop;
  away: Stop;
  /** Absent if the first view did not come back. `duplicates` are registrations that the browser rejected. */
  back?: { tools: Tool[]; duplicates: string[] };
}

const MOST_CALLS = 6;
/** Longer than a freshly loaded page is given for its tools. */
const RETURN_MS = 3_000;
const SAME_VIEW = 0.5;

export const named = (tools: Tool[], name: string): Tool | undefined => tools.find((tool) => tool.name === name);
const hasAll = (page: Page, tools: Tool[]): boolean => tools.every(({ name }) => named(page.tools(), name));

/** Recorded calls that need no set-up and leave nothing behind: those that only answer, and those that render. */
export function repeatableCalls(subjects: Subject[]): { readers: CallRecord[]; renderers: CallRecord[] } {
  const calls = subjects.flatMap(({ tool, recipe }) => {
    if (!recipe || recipe.setup.length || recipe.step.confirmed || tool.kind !== 'script') return [];
    const { call } = recipe.step;
    const onlyReads = call.effects.every((effect) => effect.kind === 'request' && !effect.write);
    return call.status === 'completed' && onlyReads ? [call] : [];
  });
  return {
    readers: calls.filter(({ pageChanges }) => !pageChanges).slice(0, MOST_CALLS),
    renderers: calls.filter(({ pageChanges }) => pageChanges).slice(0, MOST_CALLS),
  };
}

export async function recordStop(page: Page, readers: CallRecord[]): Promise<Stop> {
  const answers = new Map<string, Json>();
  for (const reader of readers) {
    const call = await callAgain(page, reader);
    if (call?.status === 'completed') answers.set(call.toolName, call.value);
  }
  return { url: page.url(), view: await readView(page), tools: page.tools(), answers };
}

async function rejectedNames(page: Page): Promise<string[]> {
  const diagnostics = await page.diagnostics();
  return diagnostics.flatMap(({ code, tool }) => (code === 'registration_rejected' && tool ? [tool] : []));
}

/** Undefined if the link is no route of a client-side router. */
export async function roundTrip(
  page: Page,
  start: Stop,
  url: string,
  readers: CallRecord[],
): Promise<RoundTrip | undefined> {
  const rejected = await rejectedNames(page);
  if (!(await followLink(page, url))) return undefined;
  const away = await recordStop(page, readers);
  if (!(await returnTo(page, start.url))) return { start, away };
  // An app that ignores the Back button is still on the other view.
  const view = await readView(page);
  if (likeness(view, start.view) < Math.max(SAME_VIEW, likeness(view, away.view))) return { start, away };
  await page.events.until(() => hasAll(page, start.tools), RETURN_MS);
  const duplicates = (await rejectedNames(page)).filter((name) => !rejected.includes(name));
  return { start, away, back: { tools: page.tools(), duplicates } };
}

/** The trip's other route, loaded by its URL. Undefined where that does not give the same view. */
export async function loadAfresh(page: Page, { away }: RoundTrip, readers: CallRecord[]): Promise<Stop | undefined> {
  // Otherwise a URL that differs only in its hash would not load.
  await page.goto('about:blank');
  const loaded = await page.goto(away.url).catch(ignore);
  // A static server has no fallback for the routes of a single-page app.
  if (loaded?.status !== 200) return undefined;
  await page.events.until(() => hasAll(page, away.tools), DEFAULTS.firstToolMs);
  await page.listTools({ waitMs: DEFAULTS.lateWriteMs });
  const fresh = await recordStop(page, readers);
  return fresh.url === away.url && likeness(fresh.view, away.view) >= SAME_VIEW ? fresh : undefined;
}

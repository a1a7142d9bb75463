// Watches one page for when, and how often, it registers its tools. `tools-late` and `tool-churn` share the visit.
import type { Page } from '../../../browser/types.ts';
import type { Audit, Observation, Subject } from '../../../explore/audit.ts';
import type { MappedPage } from '../../../explore/site-map.ts';
import type { Tool } from '../../../model/records.ts';
import { ignore, TIMED_OUT, within } from '../../../util/async.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { callAgain, isWorthVisiting } from '../experiment.ts';
import { likeness, readView, type ViewSnapshot } from './view-snapshot.ts';

/** StrictMode registers twice as a component mounts, and data that arrives may cause one or two more. */
export const CHURN_COUNT = 4;
const SAMPLE_MS = 100;
const WATCH_MS = 6_000;
const CALLERS = 8;
const SAME_VIEW = 0.8;

export interface Arrival {
  tool: Tool;
  /** For how long the page had looked as it did then. */
  usableMs: number;
}

export interface Churn {
  /** Each of the tool's registrations in a row. */
  versions: Tool[];
  /** The tool whose calls caused them. Absent if the page was left alone. */
  caller?: string;
}

export interface Registrations {
  arrivals: Arrival[];
  churn: Churn[];
}

/** The catalog makes a new object for each registration, also for one that changes nothing. */
class VersionLog {
  readonly byTool = new Map<string, Tool[]>();
  /** Returns the tools that were registered again since the last call. */
  note(tools: Tool[]): Tool[] {
    return tools.filter((tool) => {
      const key = `${tool.frameId} ${tool.name}`;
      const versions = this.byTool.get(key) ?? [];
      if (versions.at(-1) === tool) return false;
      this.byTool.set(key, [...versions, tool]);
      return versions.length > 0;
    });
  }

  /** The browser itself registers a form again whenever its fields change. */
  churning(): Tool[][] {
    return [...this.byTool.values()].filter((each) => each.length > CHURN_COUNT && each[0]?.kind === 'script');
  }
}

async function watchLoad(page: Page): Promise<Registrations> {
  const log = new VersionLog();
  const arrivals = new Map<string, Arrival>();
  const startedAt = performance.now();
  // It ends as soon as the page has tools and no timer or request that could bring more.
  const settled = page.listTools({ waitMs: DEFAULTS.waitMs });
  settled.catch(ignore);
  let [usableSince, view] = [startedAt, undefined as ViewSnapshot | undefined];
  let [registeredAt, watchUntil] = [startedAt, 0];
  for (let done = false, pending = true; pending; ) {
    const tools = page.tools();
    const [now, at] = [await readView(page).catch(ignore), performance.now()];
    if (!view || !now || now.controls > view.controls || likeness(view, now) < SAME_VIEW)
      [usableSince, view] = [at, now];
    for (const tool of tools)
      if (!arrivals.has(tool.name)) arrivals.set(tool.name, { tool, usableMs: at - usableSince });
    // A page that registers on a timer gets the time to do it again.
    if (log.note(tools).length) [registeredAt, watchUntil] = [at, at + 1.5 * (at - registeredAt) + SAMPLE_MS];
    pending = (!done || at < watchUntil) && at < startedAt + WATCH_MS && !log.churning().length;
    if (pending && done) await page.events.next(SAMPLE_MS);
    else if (pending) done = (await within(SAMPLE_MS, settled)) !== TIMED_OUT;
  }
  return { arrivals: [...arrivals.values()], churn: log.churning().map((versions) => ({ versions })) };
}

/** Calls that leave the page on its view. Those that changed it come first, since they surely render. */
function renderingCalls({ tool, after, recipe, observations }: Subject): Observation[] {
  if (tool.kind !== 'script' || after.length || recipe?.setup.length || recipe?.step.confirmed) return [];
  return observations
    .filter(({ probe, call }) => probe.validity === 'valid' && ['completed', 'refused'].includes(call.status))
    .filter(({ call }) => !call.effects.some(({ kind }) => kind === 'navigation' || kind === 'dialog'))
    .sort((a, b) => Number(Boolean(b.call.pageChanges)) - Number(Boolean(a.call.pageChanges)));
}

/** Calls a tool for as long as each call makes the page register something again. */
async function churnFromCalls(page: Page, calls: Observation[], caller: string): Promise<Churn[]> {
  const log = new VersionLog();
  log.note(page.tools());
  for (let turn = 0; turn < CHURN_COUNT; turn++) {
    if (!(await callAgain(page, (calls[turn % calls.length] as Observation).call))) return [];
    await readView(page);
    if (!log.note(page.tools()).length) return [];
  }
  return log.churning().map((versions) => ({ versions, caller }));
}

async function watch({ subjects }: Audit, page: Page): Promise<Registrations> {
  const { arrivals, churn } = await watchLoad(page);
  const callers = subjects
    .map((subject) => ({ name: subject.tool.name, calls: renderingCalls(subject) }))
    .filter(({ calls }) => calls.length)
    .sort((a, b) => Number(Boolean(b.calls[0]?.call.pageChanges)) - Number(Boolean(a.calls[0]?.call.pageChanges)));
  for (const { name, calls } of callers.slice(0, CALLERS)) {
    if (!churn.length) churn.push(...(await churnFromCalls(page, calls, name)));
  }
  return { arrivals, churn };
}

const watched = new WeakMap<MappedPage, Promise<Registrations>>();

export async function watchRegistrations(mapped: MappedPage): Promise<Registrations> {
  // A page whose lack of tools has a known cause would only be waited for in vain.
  const isEmpty = !mapped.subjects.length && !mapped.catalog.length;
  const isExplained = mapped.mayLackTools || mapped.needsLogin || mapped.blockedAtLoad || mapped.diagnostics.length > 0;
  if (!isWorthVisiting(mapped) || (isEmpty && isExplained)) return { arrivals: [], churn: [] };
  const result = watched.get(mapped) ?? mapped.lab.withPage((page) => watch(mapped, page));
  watched.set(mapped, result);
  return result;
}

// Leaves a route and comes back, and compares the tools at each stop with those of a fresh load.
import type { Page } from '../../../browser/types.ts';
import type { Subject } from '../../../explore/audit.ts';
import type { Lab } from '../../../explore/site-map.ts';
import type { CallRecord, Tool } from '../../../model/records.ts';
import { ignore } from '../../../util/async.ts';
import { type Json, type JsonObject, sameJson } from '../../../util/json.ts';
import { DEFAULTS } from '../../../util/limits.ts';
import { show } from '../../../util/text.ts';
import type { Issue } from '../rule.ts';
import { followLink, returnTo } from './router.ts';
import { likeness, readView } from './view-snapshot.ts';

export type StaleTool = Issue & { toolName: string };

interface Stop {
  url: string;
  tools: Tool[];
  /** Of the tools that only read. */
  answers: Map<string, Json>;
}

const MOST_CALLS = 6;
/** Longer than a freshly loaded page is given for its tools. */
const RETURN_MS = 3_000;
const OLD_VIEW_FIX =
  'Unregister it as its view unmounts and register it anew, or make execute() read the current route and elements.';

const named = (tools: Tool[], name: string): Tool | undefined => tools.find((tool) => tool.name === name);
const routeOf = (url: string): string => url.slice(new URL(url).origin.length);

/** The recorded call of each tool that needs no set-up and sends no write, so that it can be made anywhere. */
function repeatableCalls(subjects: Subject[]): CallRecord[] {
  return subjects.flatMap(({ tool, recipe }) => {
    const call = tool.kind === 'script' && !recipe?.setup.length ? recipe?.step.call : undefined;
    const isLocal = call?.effects.every((effect) => effect.kind === 'storage' || ('write' in effect && !effect.write));
    return call?.status === 'completed' && isLocal ? [call] : [];
  });
}

async function callIfThere(page: Page, name: string, input: JsonObject): Promise<CallRecord | undefined> {
  const tool = named(page.tools(), name);
  return tool && page.call(name, input, { frameId: tool.frameId, validate: false, timeoutMs: DEFAULTS.waitMs });
}

export class RoundTrips {
  readonly #page: Page;
  readonly #lab: Lab;
  readonly #readers: CallRecord[];
  readonly #renderers: CallRecord[];
  /** Other routes can be loaded afresh for comparison. */
  readonly #comparable: boolean;

  constructor(page: Page, lab: Lab, subjects: Subject[], comparable: boolean) {
    const calls = repeatableCalls(subjects);
    const stores = ({ effects }: CallRecord): boolean => effects.some(({ kind }) => kind === 'storage');
    this.#page = page;
    this.#lab = lab;
    this.#comparable = comparable;
    this.#readers = calls.filter((call) => !call.pageChanges && !stores(call)).slice(0, MOST_CALLS);
    this.#renderers = calls.filter((call) => call.pageChanges && !stores(call)).slice(0, MOST_CALLS);
  }

  /** Undefined if the link is no route of a client-side router. `home` tells whether another trip can follow. */
  async via(url: string): Promise<{ stale: StaleTool[]; home: boolean } | undefined> {
    const page = this.#page;
    const [startView, rejected] = [await readView(page), await this.#rejected()];
    const start = await this.#stop(page);
    if (!(await followLink(page, url))) return undefined;
    const [away, awayView] = [await this.#stop(page), await readView(page)];
    const stale = await this.#compareWithFreshLoad(start, away);
    if (!(await returnTo(page, start.url))) return { stale, home: false };
    // An app that ignores the Back button is still on the other view.
    const backView = await readView(page);
    if (likeness(backView, startView) < likeness(backView, awayView)) return { stale, home: false };
    await page.events.until(() => start.tools.every(({ name }) => named(page.tools(), name)), RETURN_MS);
    const trip = `After going to ${routeOf(away.url)} and back`;
    const duplicates = (await this.#rejected()).filter((name) => !rejected.includes(name));
    stale.push(...this.#compareAfterReturn(start, away, trip, duplicates));
    return { stale, home: true };
  }

  /** Tools that were not registered anew, and no longer reach the view. It changes the page, so it comes last. */
  async detached(initial: Tool[]): Promise<StaleTool[]> {
    const stale: StaleTool[] = [];
    const kept = this.#renderers.filter(({ toolName }) =>
      initial.includes(named(this.#page.tools(), toolName) as Tool),
    );
    for (const { toolName, input } of kept) {
      const call = await callIfThere(this.#page, toolName, input);
      // Once a call has changed the page, the next may have nothing left to do.
      if (!call || call.pageChanges) break;
      if (
        !(await this.#lab.withPage(
          async (fresh) => (await fresh.listTools()) && (await callIfThere(fresh, toolName, input))?.pageChanges,
        ))
      )
        continue;
      stale.push({
        toolName,
        message:
          'After leaving the route and coming back, it acts on the old view: the call changes nothing on the page.',
        evidence: [
          `Input: ${show(input)}`,
          `Result: ${call.error ?? show(call.value)}`,
          'On a fresh page, the same call changes the page.',
        ],
        severity: 'error',
        fix: OLD_VIEW_FIX,
      });
    }
    return stale;
  }

  async #stop(page: Page): Promise<Stop> {
    const stop: Stop = { url: page.url(), tools: page.tools(), answers: new Map() };
    for (const { toolName, input } of this.#readers) {
      const call = await callIfThere(page, toolName, input);
      if (call?.status === 'completed') stop.answers.set(toolName, call.value);
    }
    return stop;
  }

  async #rejected(): Promise<string[]> {
    const diagnostics = await this.#page.diagnostics();
    return diagnostics.flatMap(({ code, tool }) => (code === 'registration_rejected' && tool ? [tool] : []));
  }

  async #compareWithFreshLoad(start: Stop, away: Stop): Promise<StaleTool[]> {
    const kept = start.tools.filter(({ name }) => named(away.tools, name));
    if (!kept.length || !this.#comparable) return [];
    const awayView = await readView(this.#page);
    const fresh = await this.#lab.withPage(async (page) => {
      await page.goto('about:blank');
      const loaded = await page.goto(away.url).catch(ignore);
      // A static server has no fallback for the routes of a single-page app.
      if (loaded?.status !== 200) return undefined;
      await page.events.until(() => kept.every(({ name }) => named(page.tools(), name)), DEFAULTS.firstToolMs);
      await page.listTools({ waitMs: DEFAULTS.lateWriteMs });
      const isSameView = page.url() === away.url && likeness(await readView(page), awayView) >= 0.5;
      return isSameView ? this.#stop(page) : undefined;
    });
    if (!fresh) return [];
    const [from, to] = [routeOf(start.url), routeOf(away.url)];
    return kept.flatMap(({ name: toolName }): StaleTool[] => {
      if (!named(fresh.tools, toolName)) {
        if (!named(this.#page.tools(), toolName)) return [];
        return [
          {
            toolName,
            message: `It stays registered after going from ${from} to ${to}, though a fresh load of ${to} does not offer it.`,
          },
        ];
      }
      const [old, now, right] = [start, away, fresh].map(({ answers }) => answers.get(toolName));
      // An answer that differs from one load to the next proves nothing.
      const isStable = this.#readers.some((call) => call.toolName === toolName && sameJson(call.value, old));
      if (!isStable || right === undefined || !sameJson(old, now) || sameJson(now, right)) return [];
      return [
        {
          toolName,
          message: `After going from ${from} to ${to}, it still answers from the old view.`,
          evidence: [`Result on both routes: ${show(now)}`, `Result on a fresh load of ${to}: ${show(right)}`],
          severity: 'error',
          fix: OLD_VIEW_FIX,
        },
      ];
    });
  }

  #compareAfterReturn(start: Stop, away: Stop, trip: string, duplicates: string[]): StaleTool[] {
    const tools = this.#page.tools();
    const lost = start.tools.filter(({ name }) => !named(tools, name));
    const extra = tools.filter(({ name }) => !named(start.tools, name));
    const twinOf = ({ description }: Tool): Tool | undefined =>
      start.tools.find((tool) => tool.description === description);
    return [
      ...lost
        .filter((tool) => !extra.some((other) => twinOf(other) === tool))
        .map(
          ({ name }): StaleTool => ({
            toolName: name,
            message: `${trip}, it is not registered again.`,
            severity: 'error',
            fix: 'Register it each time that its view mounts, with a new AbortController: an aborted one cannot be used again.',
          }),
        ),
      ...duplicates.map((toolName) => ({
        toolName,
        message: `${trip}, the page registers it a second time. The browser rejects that, so calls still reach the first registration.`,
      })),
      ...extra.flatMap((tool): StaleTool[] => {
        const twin = twinOf(tool);
        if (twin && lost.includes(twin)) return [];
        if (twin) return [{ toolName: twin.name, message: `${trip}, it is offered twice: also as ${tool.name}.` }];
        if (!named(away.tools, tool.name)) return [];
        const message = `It belongs to ${routeOf(away.url)}, but stays registered after going back to ${routeOf(start.url)}.`;
        return [{ toolName: tool.name, message, source: tool.source }];
      }),
    ];
  }
}

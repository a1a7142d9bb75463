import { type TestInfo, test } from '@playwright/test';
import type { AttachedPage } from '../browser/attached/types.ts';
import { CALL_OPTIONS, checkOptions, END_OPTIONS, inputOf, MILLISECONDS, START_OPTIONS } from '../library/arguments.ts';
import { withCallerStack } from '../library/errors.ts';
import type { CallOptions, StartOptions } from '../library/types.ts';
import type { DrillResult } from '../model/drill-result.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import { requireLoaded } from '../runtime/load.ts';
import { ignore, taskQueue } from '../util/async.ts';
import { checkError, type ProofError, usageError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import type { SourceLocation } from '../util/source.ts';
import { oneLine } from '../util/text.ts';
import type { DrillRecord } from './drill.ts';
import { TRACKED_CALLS, TrackedCall } from './tracked-call.ts';
import type { DrillOptions, StartedCall, WebMcp } from './types.ts';
import type { WatchedPage } from './watch.ts';

/** Added to the test's time limit, which is meant for one page and not for a dozen. */
const DRILL_MS = 120_000;

/** Maps a test's `webmcp` object to its fixture. */
export const FIXTURES: WeakMap<object, Fixture> = new WeakMap();

/** The state behind one test's `webmcp` fixture. */
export class Fixture {
  readonly watch: WatchedPage;
  readonly testInfo: TestInfo;
  readonly calls: TrackedCall[] = [];
  readonly drills: DrillRecord[] = [];
  /** The last error that we threw at the test. */
  problem: ProofError | undefined;
  readonly #started: TrackedCall[] = [];
  readonly #pending = new Set<Promise<unknown>>();
  readonly #enqueue = taskQueue();
  readonly #ended = new AbortController();

  constructor(watch: WatchedPage, testInfo: TestInfo) {
    this.watch = watch;
    this.testInfo = testInfo;
  }

  /** The `webmcp` object that the test gets. */
  api(): WebMcp {
    const api = {
      tools: (options = {}) => this.#step('webmcp.tools', () => this.#tools(options)),
      call: (name: string, input: unknown = {}, options: CallOptions = {}) =>
        this.#step(`webmcp.call ${name}`, ({ line }) => this.#call(name, input, options, line)),
      start: (name: string, input: unknown = {}, options: StartOptions = {}) =>
        this.#step(`webmcp.start ${name}`, ({ line }) => this.#start(name, input, options, line)),
      drill: (options: DrillOptions) => this.#step('webmcp.drill', (place) => this.#drill(options, place)),
      typed: (): unknown => api,
    };
    FIXTURES.set(api, this);
    return api as WebMcp;
  }

  /** The page, once we know as much of it as Playwright does. */
  async page(): Promise<AttachedPage> {
    const { page, attachment } = this.watch;
    if (attachment.page.isClosed()) throw usageError('page_closed', 'The page has been closed.');
    await page.catchUp();
    if (page.seenFromStart) return page;
    throw usageError(
      'page_not_watched',
      'Another fixture opened this page before webmcp could watch it, so some tools and writes could be missed. ' +
        "Put webmcp-proof's test first in mergeTests, or call page.reload().",
    );
  }

  /** Throws if something that the test left open has gone wrong. */
  async finish(): Promise<void> {
    try {
      if (this.testInfo.status !== 'passed') return;
      await Promise.all(this.#pending);
      await withCallerStack(this.watch.options.redactor, async () => {
        await this.watch.page.catchUp().catch(ignore);
        const unawaited = await Promise.all(this.#started.map((each) => each.unawaitedProblem()));
        const problem = unawaited.find(Boolean);
        if (problem) throw problem;
      });
    } finally {
      this.#ended.abort();
    }
  }

  /** Throws if a call writes after an assertion on its writes has passed. The page cannot be used afterwards. */
  async judgeLateWrites(): Promise<void> {
    if (this.testInfo.status !== 'passed' || !this.calls.some(({ rechecks }) => rechecks.length)) return;
    await withCallerStack(this.watch.options.redactor, async () => {
      await this.watch.page.drain();
      const problem = this.calls.map((each) => each.lateWriteProblem()).find(Boolean);
      if (problem) throw problem;
    });
  }

  /** One line of Playwright's report and trace, whose errors point at the test's line. */
  #step<T>(title: string, work: (place: SourceLocation) => Promise<T>): Promise<T> {
    const { file, line } = this.testInfo;
    const caller = new Error();
    const seen = Number.parseInt(caller.stack?.split(`${file}:`)[1] ?? '', 10);
    const place = { file: displayPath(file), line: seen || line, column: 1, length: 0, excerpt: [] };
    const run = (): Promise<T> =>
      withCallerStack(this.watch.options.redactor, () => work(place), caller).catch((error: ProofError) => {
        this.problem = error;
        throw error;
      });
    const done = test.step(oneLine(title), run, { location: { file, line: place.line, column: 1 } });
    const settled: Promise<unknown> = done.catch(ignore).finally(() => this.#pending.delete(settled));
    this.#pending.add(settled);
    // A promise of its own, so that a rejection which the test forgot to await is still an unhandled one.
    return done.then();
  }

  async #tools(options: { waitMs?: number }): Promise<Tool[]> {
    checkOptions('tools', options, { waitMs: MILLISECONDS });
    return structuredClone(await (await this.#opened()).listTools(options));
  }

  async #opened(): Promise<AttachedPage> {
    const page = await this.page();
    if (page.url() !== 'about:blank') return page;
    throw checkError('page_blank', 'The page is about:blank, which has no WebMCP. Call page.goto first.');
  }

  async #begin(name: string, given: unknown, options: StartOptions, line: number): Promise<TrackedCall> {
    const { redactor } = this.watch.options;
    const input = inputOf(name, given);
    redactor.learn(input);
    const page = await this.#opened();
    await requireLoaded(page, 'not-ready');
    const tracked = new TrackedCall(page, await page.start(name, input, options), redactor, line);
    this.calls.push(tracked);
    return tracked;
  }

  async #accept(
    tracked: TrackedCall,
    { timeoutMs, ...wanted }: CallOptions,
    throughUser: boolean,
  ): Promise<CallRecord> {
    const record = await tracked.call.result({ timeoutMs, throughUser });
    // A page that died says nothing of the tool, even where `interrupted` was expected.
    if (record.status === 'interrupted' && !tracked.page.alive) await this.page();
    return tracked.accept(record, wanted);
  }

  #call(name: string, input: unknown, options: CallOptions, line: number): Promise<CallRecord> {
    checkOptions('call', options, CALL_OPTIONS);
    return this.#enqueue(async () => this.#accept(await this.#begin(name, input, options, line), options, false));
  }

  async #start(name: string, input: unknown, options: StartOptions, line: number): Promise<StartedCall> {
    checkOptions('start', options, START_OPTIONS);
    const tracked = await this.#begin(name, input, options, line);
    this.#started.push(tracked);
    // The test's next line may well press the form's button, so the form must be filled by then.
    const { frameId } = tracked.call.record();
    const isCalled = (tool: Tool): boolean => tool.name === name && tool.frameId === frameId;
    const tool = tracked.page.tools().find(isCalled);
    if (tool?.kind === 'form' && !tool.annotations.autosubmit) await tracked.call.result();
    const started = {
      result: (options: CallOptions = {}) =>
        this.#step(`result of ${name}`, async () => {
          checkOptions('result', options, { ...END_OPTIONS, timeoutMs: MILLISECONDS });
          return this.#accept(
            tracked,
            options,
            (options.status ?? options.outcome) !== (options.status ? 'awaiting_user' : 'needs_confirmation'),
          );
        }),
      cancel: () =>
        this.#step(`cancel ${name}`, async () => tracked.accept(await tracked.call.cancel(), { status: 'canceled' })),
    };
    TRACKED_CALLS.set(started, tracked);
    return started as StartedCall;
  }

  async #drill(options: DrillOptions, place: SourceLocation): Promise<DrillResult[]> {
    const { testInfo } = this;
    if (testInfo.timeout) testInfo.setTimeout(testInfo.timeout + DRILL_MS);
    const { runFixtureDrill } = await import('./drill.ts');
    const onStart = (record: DrillRecord): void => void this.drills.push(record);
    const scenarios = await runFixtureDrill(this.watch, options, { place, signal: this.#ended.signal, onStart });
    for (const { name, verdict, reason } of this.watch.options.redactor.value(scenarios)) {
      if (verdict === 'skipped') testInfo.annotations.push({ type: 'not tested', description: `${name}: ${reason}` });
    }
    return scenarios;
  }
}

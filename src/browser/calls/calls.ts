import type { Tool } from '../../model/records.ts';
import { deferred, ignore, TIMED_OUT, within } from '../../util/async.ts';
import { checkError, environmentError, type ProofError } from '../../util/errors.ts';
import { isObject, type JsonObject, nestsDeeperThan, tryParseJson } from '../../util/json.ts';
import { DEFAULTS, LIMITS } from '../../util/limits.ts';
import { listOf } from '../../util/text.ts';
import { type EventOf, ProtocolError, type Session } from '../cdp/connection.ts';
import { hasNonAsciiKey } from '../cdp/non-ascii.ts';
import type { FrameEvent } from '../page/frames.ts';
import { findTool } from '../page/lookup.ts';
import type { Parts } from '../page/parts.ts';
import type { Target } from '../page/target.ts';
import type { ProbeReport } from '../probe/probes.ts';
import type { Call, CallOptions } from '../types.ts';
import { answerOf, errorPage, noAnswer } from './answer.ts';
import { Invocation } from './invocation.ts';
import { checkInput } from './schemas.ts';

/** The browser answers for a tool that navigated once the new document is parsed, or never. */
const LATE_ANSWER_MS = 2_000;
/** How long after a refused call the browser may take to tell that the tool has gone. */
const REMOVAL_MS = 200;
const TOOL_GONE = /not found|No frame|went away|does not belong/i;

interface Starting {
  /** The id that the browser has promised. */
  id?: string;
  /** Without a reason, the call has started. */
  settle(refusal?: string): void;
}

/** Starts calls, and brings each what the browser, the probe and the frames say about it. */
export class Calls {
  readonly #parts: Parts;
  /** Calls without an answer, oldest first. */
  readonly #open = new Set<Invocation>();
  /** Those of them that the browser has not yet started. */
  readonly #starting = new Map<Invocation, Starting>();
  /** The fields that earlier calls have filled in each form. */
  readonly #filled = new WeakMap<Tool, string[]>();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.probes.reports.on((report) => this.#onReport(report));
    parts.frames.events.on((event) => this.#onFrame(event));
    parts.timeline.seen.on(({ effect }) => {
      if (effect.kind !== 'navigation' || effect.target !== 'popup') return;
      for (const call of this.#open) {
        if (++call.span.popups <= LIMITS.popupsPerPage) continue;
        call.stop(
          noAnswer(
            'failed',
            `It opened more than ${LIMITS.popupsPerPage} pop-ups, which is the limit, and was stopped.`,
          ),
        );
      }
    });
    parts.dialogs.flooded.on((span) => {
      const answer = noAnswer(
        'failed',
        `It opened ${LIMITS.dialogsPerCall} dialogs, which is the limit, and was stopped.`,
      );
      this.#find((call) => call.span === span)?.stop(answer);
    });
  }

  watch({ session }: Target): void {
    session.on('WebMCP.toolInvoked', (event) => this.#onInvoked(event, session));
    session.on('WebMCP.toolResponded', (event, chars) => {
      for (const [call, { id }] of this.#starting) if (id === event.invocationId) this.#begin(call, id);
      const call = this.#find(({ id }) => id === event.invocationId);
      call?.end(answerOf(event, chars, call.seen));
    });
  }

  interruptAll(reason: string): void {
    for (const call of this.#open) call.end(noAnswer('interrupted', reason));
    if (this.#parts.gone) for (const call of this.#starting.keys()) this.#beginUnconfirmed(call);
  }

  async start(name: string, input: JsonObject, options: CallOptions): Promise<Call> {
    const parts = this.#parts;
    const settle = options.settle ?? parts.options.settle;
    if (settle !== 'own') {
      await findTool(parts, name, options);
      await parts.settler.beforeSpan(settle);
    }
    // A tool can go between our look and the browser's, as when a framework registers it again.
    for (let attempt = 0; ; attempt++) {
      const tool = await findTool(parts, name, options);
      const warnings = options.validate === false ? [] : await checkInput(tool, input);
      if (tool.kind === 'form') warnings.push(...(await this.#prepareForm(tool, input)));
      const started = await this.#invoke(tool, input, options);
      if (typeof started !== 'string') {
        started.warnings.push(...warnings);
        return started;
      }
      parts.assertAlive();
      // Only input that was sent unchecked can be at fault.
      if (!isObject(input) || nestsDeeperThan(input, LIMITS.nesting)) {
        throw checkError('webmcp_failed', `The browser did not start ${name}: ${started}.`);
      }
      const isListed = (): boolean => parts.catalog.named(name).includes(tool);
      const removed = await parts.until(parts.catalog.changed, () => !isListed(), REMOVAL_MS);
      // Refusals are worded differently in each version. One for a tool that is still listed is the browser's fault.
      if (!removed && !(TOOL_GONE.test(started) && attempt < 2)) throw this.#refusedError(name, started);
      if (attempt === 2) {
        const message = `The page removed ${name} each time that it was about to be called. Register it once, not on every render.`;
        throw checkError('webmcp_tool_not_found', message);
      }
    }
  }

  #refusedError(name: string, reason: string): ProofError {
    const { name: browser, version } = this.#parts.host.info;
    return environmentError(
      'webmcp_unsupported',
      `${browser} ${version} lists ${name} but refused to call it: ${reason}. ` +
        'Update webmcp-proof, or choose another browser with --executable-path.',
    );
  }

  #find(fits: (call: Invocation) => boolean): Invocation | undefined {
    for (const call of this.#open) if (!call.hasAnswer && fits(call)) return call;
    return undefined;
  }

  /** A form serves one call at a time, and keeps its values from one to the next. */
  async #prepareForm(tool: Tool, input: JsonObject): Promise<string[]> {
    // The browser would leave one of the two unanswered, and canceling that one later crashes the page.
    const open = this.#find((call) => call.tool === tool);
    open?.stop(noAnswer('canceled', 'Its form was called again before it answered.'));
    await open?.finished;
    this.#parts.probes.watchForms(tool.frameId);
    const earlier = this.#filled.get(tool) ?? [];
    this.#filled.set(tool, [...new Set([...earlier, ...Object.keys(input)])]);
    const kept = earlier.filter((field) => !Object.hasOwn(input, field));
    return kept.length
      ? [`Unless the page has reset its form, ${listOf(kept)} kept the value of an earlier call.`]
      : [];
  }

  /** The call, or the browser's reason for not starting it. */
  async #invoke(tool: Tool, input: JsonObject, options: CallOptions): Promise<Invocation | string> {
    const { frames, catalog, probes, timeline } = this.#parts;
    const session = frames.get(tool.frameId)?.session;
    if (!session) return 'No frame holds it any more';
    if ([...this.#open].filter((call) => !call.hasAnswer).length >= LIMITS.activeCalls) {
      const message = `${LIMITS.activeCalls} calls are active, which is the limit. Await or cancel some first.`;
      throw checkError('webmcp_too_many_invocations', message);
    }
    const call = new Invocation(this.#parts, session, tool, input, options);
    call.span.exclusive = true;
    const started = deferred<string | undefined>();
    this.#open.add(call);
    const starting: Starting = { settle: started.resolve };
    this.#starting.set(call, starting);
    // A browser that gives tools an id refuses a call that has both the id and the name.
    const toolId = catalog.idOf(tool);
    const params = { frameId: tool.frameId, input, ...(toolId ? { toolId } : { toolName: tool.name }) };
    call.seen.startedInPage = hasNonAsciiKey(input);
    if (call.seen.startedInPage) {
      void probes.execute(tool.frameId, tool.name, input).then((found) => found || started.resolve('Tool not found'));
    } else {
      session.request('WebMCP.invokeTool', params, ({ result, error }) => {
        if (error) return started.resolve(new ProtocolError(error).message);
        starting.id = (result as { invocationId: string }).invocationId;
        // That an id is stale shows only in the event that follows.
        if (!toolId) this.#begin(call, starting.id);
      });
    }
    const timeoutMs = options.timeoutMs ?? this.#parts.options.timeoutMs ?? DEFAULTS.timeoutMs;
    const refusal = await within(Math.max(timeoutMs, DEFAULTS.waitMs), started.promise);
    if (refusal === undefined) return call;
    if (refusal === TIMED_OUT) {
      // It is still on its way, and may run once the page is free again.
      this.#beginUnconfirmed(call);
      call.stop(noAnswer('timed_out', 'A script keeps the page busy, so the call could not start.'));
      return call;
    }
    this.#open.delete(call);
    this.#starting.delete(call);
    timeline.end(call.span);
    return refusal;
  }

  #begin(call: Invocation, id: string): void {
    if (call.id) return;
    call.id = id;
    this.#starting.get(call)?.settle();
    this.#starting.delete(call);
    const { events } = this.#parts;
    events.emit({ type: 'call', call: call.record() });
    call.finished.then((record) => {
      this.#open.delete(call);
      events.emit({ type: 'call', call: record });
    }, ignore);
  }

  /** A call that was sent may have run, so it gets a record even if the browser never says that it started. */
  #beginUnconfirmed(call: Invocation): void {
    this.#begin(call, this.#starting.get(call)?.id ?? `unstarted-${call.span.epoch}`);
  }

  #onInvoked(
    { invocationId, frameId, toolName, toolId, input }: EventOf<'WebMCP.toolInvoked'>,
    session: Session,
  ): void {
    if ([...this.#open].some(({ id }) => id === invocationId)) return;
    const { catalog } = this.#parts;
    const fits = (tool: Tool): boolean =>
      tool.frameId === frameId && (toolName ? tool.name === toolName : catalog.idOf(tool) === toolId);
    let [call] = [...this.#starting].find(([{ tool }, { id }]) => (id ? id === invocationId : fits(tool))) ?? [];
    if (call && !toolName && !catalog.tools().includes(call.tool)) {
      this.#starting.get(call)?.settle('Tool not found');
      this.#starting.delete(call);
      return;
    }
    if (!call) {
      // The page, or another client, has made this one.
      const tool = catalog.tools().find(fits);
      if (!tool || this.#open.size >= 2 * LIMITS.activeCalls) return;
      const given = tryParseJson(input);
      call = new Invocation(this.#parts, session, tool, isObject(given) ? given : {}, { settle: 'own' });
      this.#open.add(call);
    }
    this.#begin(call, invocationId);
  }

  #onReport(report: ProbeReport): void {
    const tagged = 'tag' in report ? this.#find(({ span }) => span.tag === report.tag) : undefined;
    const isIts = ({ tool }: Invocation): boolean =>
      'name' in report && tool.name === report.name && tool.frameId === report.frameId;
    if (report.type === 'execute') {
      const call = this.#find((each) => isIts(each) && !each.seen.executed);
      if (!call) return;
      call.span.tag = report.tag;
      call.seen.executed = true;
    } else if (report.type === 'leaving') {
      for (const call of this.#open) call.seen.navigating ||= call.span.isAmong(report.calls);
    } else if (report.type === 'left')
      [...this.#open].find(({ span }) => span.tag === report.tag)?.noteLeft(report.work);
    else if (report.type === 'activated') this.#find(isIts)?.noteForm('filled');
    else if (report.type === 'submitted') this.#find(isIts)?.noteForm('submitted');
    else if (tagged && report.type === 'threw') tagged.seen.threw = report;
    else if (tagged && report.type === 'returned') tagged.seen.returned = report.what;
    else if (tagged && report.type === 'text') tagged.seen.text = report.text;
    else if (tagged && report.type === 'sent') tagged.seen.sent = report.text;
  }

  #onFrame(event: FrameEvent): void {
    const frameId = 'frame' in event ? event.frame.id : event.frameId;
    for (const call of this.#open) {
      if (call.hasAnswer || call.tool.frameId !== frameId) continue;
      if (event.type === 'removed') call.end(noAnswer('interrupted', 'Its frame went away before the tool answered.'));
      else if (event.type === 'navigated') {
        call.seen.landedIn = event.frame;
        call.noteForm('submitted');
        if (event.frame.unreachable) call.end(errorPage(event.frame));
      } else if (
        event.type === 'stopped' &&
        call.seen.startedInPage &&
        call.seen.landedIn?.origin === call.tool.origin
      ) {
        // The browser's answer would have gone to the document that made the call.
        void this.#parts.probes.jsonLd(frameId).then((output) => {
          call.end(answerOf({ invocationId: call.id, status: 'Completed', output }, 0, call.seen));
        });
      } else if (event.type === 'stopped' && call.seen.landedIn) {
        const giveUp = (): void =>
          call.end(noAnswer('interrupted', 'Its document went away before the tool answered.'));
        setTimeout(giveUp, LATE_ANSWER_MS).unref();
      }
    }
  }
}

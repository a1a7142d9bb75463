import type { Protocol } from 'devtools-protocol';
import type { Annotations, Tool } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import { Signal } from '../../util/async.ts';
import { compareText, isObject } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { METHOD_NOT_FOUND, type ProtocolError, type Session } from '../cdp/connection.ts';
import { mayBeMisread } from '../cdp/non-ascii.ts';
import { positionOf } from '../effects/stack.ts';
import type { Declared } from '../probe/kit.ts';
import type { Probes } from '../probe/probes.ts';
import type { Frames } from './frames.ts';
import type { Target } from './target.ts';

interface FrameTools {
  tools: Map<string, Tool>;
  declared: Map<string, Declared>;
  /** Not listed until the page has told their schema. */
  awaited: Map<string, Protocol.WebMCP.Tool>;
}

/** Chromium 150 leaves out two hints. They are taken from the registration, so that every version gives the same. */
function annotationsOf({ annotations }: Protocol.WebMCP.Tool, declared: Declared | undefined): Annotations {
  const hints = declared?.declaredAnnotations;
  if (!annotations || !hints) return annotations ?? {};
  const { consequential = Boolean(hints.consequentialHint), debugging = Boolean(hints.debugging) } = annotations;
  return { ...annotations, consequential, debugging };
}

/** The tools that the page offers now. The protocol has no list, and says nothing when a document takes its tools along. */
export class Catalog {
  readonly changed: Signal = new Signal();
  changedAt = 0;
  /** False in a browser without the protocol's WebMCP domain. */
  hasDomain = true;
  /** Registrations past the limit were left out. */
  overflowed = false;
  readonly #frames: Frames;
  readonly #probes: Probes;
  readonly #byFrame = new Map<string, FrameTools>();
  /** Chromium 159 and later give each tool an id, and want it back. */
  readonly #ids = new WeakMap<Tool, string>();
  /** Those that have announced a change, in a task that may not have ended. */
  readonly #changing = new Set<Session>();
  #size = 0;
  #sorted: Tool[] | undefined;

  constructor(frames: Frames, probes: Probes) {
    this.#frames = frames;
    this.#probes = probes;
    frames.events.on((event) => {
      if (event.type !== 'navigated' && event.type !== 'removed') return;
      this.#purge(event.frame.id);
      // A page from the back-forward cache has announced its tools already; enabling again repeats them.
      if (event.type === 'navigated' && event.restored) void event.frame.session.attempt('WebMCP.enable');
    });
    probes.reports.on((report) => {
      if (report.type !== 'declared' || !report.frameId || this.#size >= LIMITS.toolsPerPage) return;
      const { name, title, inputSchema, outputSchema, declaredAnnotations, legacyApi } = report;
      const exposedTo = report.exposedTo?.length ? [...new Set(report.exposedTo.map(originOf))].sort() : undefined;
      const { tools, declared } = this.#of(report.frameId);
      // A second registration of a name is rejected, and must not speak for the first.
      if (!tools.has(name))
        declared.set(name, { title, inputSchema, outputSchema, declaredAnnotations, exposedTo, legacyApi });
    });
  }

  async watch({ session }: Target): Promise<void> {
    session.on('WebMCP.toolsAdded', ({ tools }) => {
      for (const tool of tools) void this.#receive(tool);
      this.#awaitEndOfTask(session);
      this.#touch();
    });
    session.on('WebMCP.toolsRemoved', ({ tools }) => {
      for (const tool of tools) this.#remove(tool);
      this.#awaitEndOfTask(session);
      this.#touch();
    });
    await session.send('WebMCP.enable').catch((error: ProtocolError) => {
      if (error.protocolCode === METHOD_NOT_FOUND) this.hasDomain = false;
    });
  }

  /** The same array until something changes. */
  tools(): Tool[] {
    this.#sorted ??= [...this.#byFrame.values()]
      .flatMap(({ tools }) => [...tools.values()])
      .sort((a, b) => compareText(a.name, b.name) || compareText(a.origin, b.origin));
    return this.#sorted;
  }

  named(name: string, frameId?: string): Tool[] {
    return [...this.#byFrame].flatMap(([id, { tools }]) => ((frameId ?? id) === id && tools.get(name)) || []);
  }

  /** The page may be halfway through a change that no agent can see, as React's StrictMode adds, removes and adds. */
  get isChanging(): boolean {
    return this.#changing.size > 0;
  }

  /** The page is changing its tools, or one has been registered and is not listed yet. */
  get incomplete(): boolean {
    return this.isChanging || [...this.#byFrame.values()].some(({ awaited }) => awaited.size > 0);
  }

  idOf(tool: Tool): string | undefined {
    return this.#ids.get(tool);
  }

  /** A page answers commands between its tasks. */
  #awaitEndOfTask(session: Session): void {
    if (this.#changing.has(session)) return;
    this.#changing.add(session);
    session.request('Runtime.getIsolateId', {}, () => {
      this.#changing.delete(session);
      this.changed.emit();
    });
  }

  #of(frameId: string): FrameTools {
    const found = this.#byFrame.get(frameId) ?? { tools: new Map(), declared: new Map(), awaited: new Map() };
    this.#byFrame.set(frameId, found);
    return found;
  }

  /** The probe sees no form being registered, nor a tool from before it came, so their schema may need asking for. */
  async #receive(seen: Protocol.WebMCP.Tool): Promise<void> {
    const { name, frameId } = seen;
    const { declared, awaited } = this.#of(frameId);
    if ((declared.has(name) && !seen.backendNodeId) || !mayBeMisread(seen.inputSchema)) return this.#add(seen);
    awaited.set(name, seen);
    const inputSchema = (await this.#probes.schemaOf(frameId, name)) ?? seen.inputSchema;
    if (this.#byFrame.get(frameId)?.awaited.get(name) !== seen) return;
    this.#add({ ...seen, inputSchema });
    this.#touch();
  }

  #add(seen: Protocol.WebMCP.Tool): void {
    const { name, description, frameId, backendNodeId } = seen;
    const { tools, declared, awaited } = this.#of(frameId);
    awaited.delete(name);
    if (!tools.has(name)) {
      this.overflowed ||= this.#size >= LIMITS.toolsPerPage;
      if (this.#size >= LIMITS.toolsPerPage) return;
      this.#size++;
    }
    const own = backendNodeId ? undefined : declared.get(name);
    const extras = {
      ...(backendNodeId ? { backendNodeId } : { source: positionOf(seen.stackTrace), ...own }),
      ...(frameId !== this.#frames.top.id && { inFrame: true }),
      ...(isObject(seen.outputSchema) && { outputSchema: seen.outputSchema }),
    };
    const tool: Tool = {
      name,
      description,
      origin: (this.#frames.get(frameId) ?? this.#frames.top).origin,
      frameId,
      inputSchema: isObject(seen.inputSchema) ? seen.inputSchema : {},
      annotations: annotationsOf(seen, own),
      kind: backendNodeId ? 'form' : 'script',
      ...Object.fromEntries(Object.entries(extras).filter(([, value]) => value !== undefined)),
    };
    tools.set(name, tool);
    if (seen.toolId) this.#ids.set(tool, seen.toolId);
  }

  #remove({ frameId, name, toolId }: Protocol.WebMCP.RemovedTool): void {
    const { tools, awaited } = this.#of(frameId);
    for (const each of awaited.values())
      if (toolId ? each.toolId === toolId : each.name === name) awaited.delete(each.name);
    // The name may belong to a newer registration by now.
    const tool = toolId ? [...tools.values()].find((each) => this.idOf(each) === toolId) : tools.get(name);
    if (tool && tools.delete(tool.name)) this.#size--;
  }

  #purge(frameId: string): void {
    const lost = this.#byFrame.get(frameId)?.tools.size ?? 0;
    this.#byFrame.delete(frameId);
    this.#size -= lost;
    if (frameId === this.#frames.top.id) this.overflowed = false;
    if (lost) this.#touch();
  }

  #touch(): void {
    this.#sorted = undefined;
    this.changedAt = performance.now();
    this.changed.emit();
  }
}

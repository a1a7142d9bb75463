import type { Diagnostic } from '../../model/records.ts';
import { TIMED_OUT, within } from '../../util/async.ts';
import { LIMITS } from '../../util/limits.ts';
import { plural } from '../../util/text.ts';
import type { Timeline } from '../effects/timeline.ts';
import type { DocumentFacts } from '../probe/kit.ts';
import type { Probes } from '../probe/probes.ts';
import type { Catalog } from './catalog.ts';
import {
  explainEntryPoint,
  explainForm,
  explainRejection,
  type FrameState,
  isDuplicate,
  type Rejection,
} from './causes.ts';
import type { Frame, Frames } from './frames.ts';

export interface Support {
  api: boolean;
  secureContext: boolean;
}

const MOST_PER_FRAME = 100;
const ANSWER_MS = 5_000;

/** Explains tools that the page tried to offer and no agent can see. */
export class Diagnostics {
  readonly #frames: Frames;
  readonly #probes: Probes;
  readonly #catalog: Catalog;
  readonly #rejections = new WeakMap<Frame, Map<string, Rejection>>();
  readonly #errors = new WeakMap<Frame, string>();
  readonly #support = new WeakMap<Frame, Support>();

  constructor(frames: Frames, probes: Probes, catalog: Catalog, timeline: Timeline) {
    this.#frames = frames;
    this.#probes = probes;
    this.#catalog = catalog;
    probes.reports.on((report) => {
      const frame = report.type === 'rejected' && frames.get(report.frameId ?? '');
      if (!frame) return;
      const found = this.#rejections.get(frame) ?? new Map<string, Rejection>();
      if (found.size < MOST_PER_FRAME) found.set(report.name, report);
      this.#rejections.set(frame, found);
    });
    timeline.seen.on(({ effect }) => {
      if (effect.kind === 'page-error' && !this.#errors.has(frames.top)) this.#errors.set(frames.top, effect.message);
    });
  }

  /** Asked in an isolated world, where a polyfill cannot answer for the browser. Undefined if the page does not answer. */
  async support(): Promise<Support | undefined> {
    const frame = this.#frames.top;
    const known = this.#support.get(frame) ?? (await within(ANSWER_MS, this.#askSupport(frame)));
    if (known === TIMED_OUT) return undefined;
    // An origin-trial token can still turn the API on later.
    if (known?.api) this.#support.set(frame, known);
    return known;
  }

  async list(): Promise<Diagnostic[]> {
    const { top } = this.#frames;
    const [support, facts] = await Promise.all([this.support(), this.#facts()]);
    const empty = this.#catalog.tools().length === 0;
    const found: Diagnostic[] = [];
    if (support && !support.api && !support.secureContext) {
      const message = `${top.url.slice(0, 200)} is not a secure context, so it has no WebMCP. Serve it over https, or from localhost.`;
      found.push({ code: 'insecure_context', message });
    }
    if (top.status !== null && top.status >= 400) {
      found.push({ code: 'http_error', message: `The server answered ${top.status}. Check the URL and the log-in.` });
    }
    for (const frame of this.#frames.all()) {
      found.push(...(await this.#explainFrame(frame, support?.secureContext ? facts?.get(frame.id) : undefined)));
    }
    if (this.#catalog.overflowed) {
      const message = `The page registers more than ${plural(LIMITS.toolsPerPage, 'tool')}; the rest are left out.`;
      found.push({ code: 'too_many_tools', message });
    }
    const error = facts ? this.#errors.get(top) : 'a script keeps it from answering';
    if (empty && error && !found.length) {
      found.push({ code: 'page_error', message: `The page failed before it offered a tool: ${error}` });
    }
    return found;
  }

  async usesLegacyApi(): Promise<boolean> {
    const all = [...((await this.#facts())?.values() ?? [])];
    return all.some(({ legacyStack, polyfill }) => legacyStack !== undefined || polyfill === 'navigator');
  }

  async #askSupport({ id, session }: Frame): Promise<Support | undefined> {
    const world = await session.attempt('Page.createIsolatedWorld', { frameId: id, worldName: 'webmcp-proof' });
    if (!world) return undefined;
    const answer = await session.attempt('Runtime.evaluate', {
      expression: '({ api: "modelContext" in Document.prototype, secureContext: isSecureContext })',
      contextId: world.executionContextId,
      returnByValue: true,
    });
    return answer?.result.value as Support | undefined;
  }

  async #facts(): Promise<Map<string, DocumentFacts> | undefined> {
    const facts = await within(ANSWER_MS, this.#probes.facts());
    return facts === TIMED_OUT ? undefined : facts;
  }

  async #explainFrame(frame: Frame, facts: DocumentFacts | undefined): Promise<Diagnostic[]> {
    const tools = this.#catalog.tools().filter(({ frameId }) => frameId === frame.id);
    const isListed = (name: string | null): boolean => tools.some((tool) => tool.name === name);
    // A page that tried again and succeeded has lost nothing, unless two tools wanted one name.
    const rejections = [...(this.#rejections.get(frame)?.values() ?? [])].filter(
      (rejection) => !isListed(rejection.name) || isDuplicate(rejection),
    );
    const forms = facts?.forms.filter(({ name }) => !isListed(name)) ?? [];
    const block = rejections.length + forms.length ? await this.#policyBlock(frame) : undefined;
    const seen: FrameState = { frame, block, originKeyed: facts?.originKeyed ?? true };
    return [
      ...rejections.map((rejection) => explainRejection(rejection, seen)),
      ...forms.flatMap((form) => explainForm(form, seen) ?? []),
      ...(facts ? [explainEntryPoint(facts, tools) ?? []].flat() : []),
    ];
  }

  /** What the browser says forbids tools in this frame. */
  async #policyBlock({ id, session }: Frame): Promise<FrameState['block']> {
    const policy = await within(ANSWER_MS, session.attempt('Page.getPermissionsPolicyState', { frameId: id }));
    const state = policy === TIMED_OUT ? undefined : policy?.states.find(({ feature }) => feature === 'tools');
    if (!state || state.allowed) return undefined;
    return { reason: state.locator?.blockReason, frame: this.#frames.get(state.locator?.frameId ?? id) };
  }
}

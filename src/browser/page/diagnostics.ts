import type { Diagnostic } from '../../model/records.ts';
import { TIMED_OUT, within } from '../../util/async.ts';
import { LIMITS } from '../../util/limits.ts';
import { plural, show } from '../../util/text.ts';
import { positionInText } from '../effects/stack.ts';
import type { Timeline } from '../effects/timeline.ts';
import type { DocumentFacts, Report } from '../probe/kit.ts';
import type { Probes } from '../probe/probes.ts';
import type { Catalog } from './catalog.ts';
import type { Frame, Frames } from './frames.ts';

export interface Support {
  api: boolean;
  secureContext: boolean;
}

type Rejection = Extract<Report, { type: 'rejected' }>;

const MOST_PER_FRAME = 100;
const ANSWER_MS = 5_000;

function blockedBy(frame: Frame, what: string): Diagnostic {
  return frame.parentId
    ? {
        code: 'frame_not_allowed',
        message: `The frame ${frame.url} may not offer ${what}. Add allow="tools" to its <iframe>, and check its Permissions-Policy header.`,
      }
    : {
        code: 'blocked_by_policy',
        message: `The page's Permissions-Policy header blocks ${what}. Allow it with tools=(self).`,
      };
}

function explainRejection({ name, errorName, message, stack }: Rejection, frame: Frame): Diagnostic {
  const about = { tool: name, source: positionInText(stack) };
  if (errorName === 'NotAllowedError') return { ...blockedBy(frame, show(name, 80)), ...about };
  if (errorName === 'SecurityError') {
    const cure = 'Remove the header Origin-Agent-Cluster: ?0, and do not set document.domain.';
    return {
      code: 'origin_agent_cluster',
      message: `The browser rejected ${show(name, 80)}: ${message} ${cure}`,
      ...about,
    };
  }
  const reason = message.replace(/^Failed to execute 'registerTool' on 'ModelContext': /, '').replace(/\.?$/, '.');
  return { code: 'registration_rejected', message: `The browser rejected ${show(name, 80)}: ${reason}`, ...about };
}

/** Explains tools that the page tried to offer and no agent can see. */
export class Diagnostics {
  readonly #frames: Frames;
  readonly #probes: Probes;
  readonly #catalog: Catalog;
  readonly #rejections = new WeakMap<Frame, Map<string, Diagnostic>>();
  readonly #errors = new WeakMap<Frame, string>();
  readonly #support = new WeakMap<Frame, Support>();

  constructor(frames: Frames, probes: Probes, catalog: Catalog, timeline: Timeline) {
    this.#frames = frames;
    this.#probes = probes;
    this.#catalog = catalog;
    probes.reports.on((report) => {
      const frame = report.type === 'rejected' && frames.get(report.frameId ?? '');
      if (!frame) return;
      const found = this.#rejections.get(frame) ?? new Map<string, Diagnostic>();
      if (found.size < MOST_PER_FRAME) found.set(report.name, explainRejection(report, frame));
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
    const [support, facts] = await Promise.all([this.support(), within(ANSWER_MS, this.#probes.facts())]);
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
      found.push(...(this.#rejections.get(frame)?.values() ?? []));
      const known = facts === TIMED_OUT ? undefined : facts.get(frame.id);
      if (known && support?.secureContext) found.push(...this.#explainDocument(known, frame));
    }
    if (this.#catalog.overflowed) {
      const message = `The page registers more than ${plural(LIMITS.toolsPerPage, 'tool')}; the rest are left out.`;
      found.push({ code: 'too_many_tools', message });
    }
    const error = facts === TIMED_OUT ? 'a script keeps it from answering' : this.#errors.get(top);
    if (empty && error && !found.length) {
      found.push({ code: 'page_error', message: `The page failed before it offered a tool: ${error}` });
    }
    return found;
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

  #explainDocument(facts: DocumentFacts, frame: Frame): Diagnostic[] {
    const found = facts.forms.flatMap(({ name, described }): Diagnostic[] => {
      if (name && this.#catalog.named(name, frame.id).length) return [];
      if (!name)
        return [{ code: 'form_incomplete', message: 'A form has a tooldescription but no toolname. Add one.' }];
      const form = `the form ${show(name, 80)}`;
      if (!facts.allowed) return [{ ...blockedBy(frame, form), tool: name }];
      if (!described) return [{ code: 'form_incomplete', message: `Add a tooldescription to ${form}.`, tool: name }];
      const message = `The browser did not register ${form}. A name takes up to 128 letters, digits, dots, dashes and underscores.`;
      return /^[\w.-]{1,128}$/.test(name) ? [] : [{ code: 'registration_rejected', message, tool: name }];
    });
    if (facts.registered || this.#catalog.tools().some(({ frameId }) => frameId === frame.id)) return found;
    const cure = "Register tools with the browser's own document.modelContext.";
    if (facts.polyfilled) {
      const message = `The page has a polyfill of modelContext, and no agent can see tools that only it knows. ${cure}`;
      found.push({ code: 'polyfill_only', message });
    } else if (facts.usedLegacyApi) {
      found.push({ code: 'legacy_api', message: `The page asks for the old navigator.modelContext. ${cure}` });
    }
    return found;
  }
}

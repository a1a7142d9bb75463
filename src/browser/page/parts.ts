import { type Classifier, classifyRequest } from '../../semantics/request-class.ts';
import { Signal } from '../../util/async.ts';
import type { ProofError } from '../../util/errors.ts';
import type { Session } from '../cdp/connection.ts';
import { LateWrites } from '../effects/late-writes.ts';
import { Network } from '../effects/network.ts';
import { PageEffects } from '../effects/page-effects.ts';
import { Settler } from '../effects/settle.ts';
import { Timeline } from '../effects/timeline.ts';
import { Probes } from '../probe/probes.ts';
import type { PageEvent, PageOptions } from '../types.ts';
import { Catalog } from './catalog.ts';
import { Diagnostics } from './diagnostics.ts';
import { Dialogs } from './dialogs.ts';
import { Frames } from './frames.ts';
import { Interception } from './interception.ts';
import { watchHeaders, watchPageSecrets } from './secrets.ts';
import { type Host, hasDocuments, type Target } from './target.ts';

/** The watchers of one tab, wired together. */
export class Parts {
  readonly host: Host;
  readonly options: PageOptions;
  readonly events: Signal<PageEvent> = new Signal();
  readonly frames: Frames = new Frames();
  readonly probes: Probes = new Probes();
  readonly catalog: Catalog = new Catalog(this.frames, this.probes);
  readonly timeline: Timeline = new Timeline(() => this.catalog.tools());
  readonly dialogs: Dialogs = new Dialogs(this.timeline);
  readonly diagnostics: Diagnostics = new Diagnostics(this.frames, this.probes, this.catalog, this.timeline);
  readonly lateWrites: LateWrites = new LateWrites(this.timeline, this.frames, this.probes);
  readonly network: Network;
  readonly interception: Interception;
  readonly settler: Settler;
  /** Why the tab can no longer be used. */
  gone: ProofError | undefined;
  readonly #effects: PageEffects;

  constructor(host: Host, options: PageOptions) {
    this.host = host;
    this.options = options;
    const { frames, probes, timeline } = this;
    const classify: Classifier = (request) =>
      classifyRequest(request, options.routes, [options.origin, frames.top.origin]);
    this.network = new Network(timeline, classify);
    this.interception = new Interception(host, options, this.network, classify);
    this.settler = new Settler(frames, probes, this.network, timeline);
    this.#effects = new PageEffects(timeline, frames, probes, classify);
    if (options.redactor) watchPageSecrets(options.redactor, probes);
    this.events.on(({ type }) => type === 'closed' && this.interception.close());
    frames.events.on((event) => {
      if (event.type === 'navigated') this.network.dropDocument(event.frame.id, event.frame.loaderId);
      if (event.type === 'removed') this.network.dropDocument(event.frame.id, 'none');
    });
  }

  /** The page's own session. */
  get session(): Session {
    return this.frames.top.session;
  }

  assertAlive(): void {
    if (this.gone) throw this.gone;
  }

  /** Waits until `condition` holds, looking after each of the signal's events. Throws once the tab has gone. */
  async until<T>(signal: Signal<T>, condition: () => boolean, ms: number): Promise<boolean> {
    const wake = new Signal();
    const stops = [signal.on(() => wake.emit()), this.events.on(({ type }) => type === 'closed' && wake.emit())];
    const met = await wake.until(() => this.gone !== undefined || condition(), ms);
    for (const stop of stops) stop();
    this.assertAlive();
    return met;
  }

  /** Every command is on its way when this returns, so the target can be told to run right after. */
  watch(target: Target): Promise<unknown> {
    const { session, inPage } = target;
    this.#effects.watch(target);
    if (target.kind === 'frame' || target.kind === 'popup') session.ended.on(() => this.settler.noteLeaving());
    this.dialogs.watch(target);
    if (this.options.redactor) watchHeaders(this.options.redactor, target);
    return Promise.all([
      hasDocuments(target) && session.attempt('Page.enable'),
      inPage && this.frames.watch(target),
      this.network.watch(target),
      this.interception.watch(target),
      this.probes.watch(target, this.options.legacyApi ?? this.host.info.legacyApi),
      inPage && this.catalog.watch(target),
    ]);
  }
}

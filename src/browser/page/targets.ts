import type { Protocol } from 'devtools-protocol';
import { deferred, Signal, within } from '../../util/async.ts';
import { environmentError, type ProofError } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';
import type { Calls } from '../calls/calls.ts';
import type { Session } from '../cdp/connection.ts';
import type { Parts } from './parts.ts';
import { hasDocuments, type Target } from './target.ts';

type Adopt = (session: Session, info: Protocol.Target.TargetInfo, parent: Target) => void;

const KINDS: Record<string, Target['kind']> = {
  iframe: 'frame',
  page: 'popup',
  shared_worker: 'shared-worker',
  service_worker: 'service-worker',
};

export function browserGone(): ProofError {
  return environmentError('browser_crashed', 'The browser crashed or was closed. Run it again.');
}

/** A tab's page, frames, pop-ups and workers, as they come and go. */
export class Targets {
  /** The page has crashed, or somebody else has closed it. */
  readonly lost: Signal<ProofError> = new Signal();
  readonly #parts: Parts;
  readonly #calls: Calls;
  readonly #adoptChild: Adopt;
  readonly #all = new Map<string, Target>();
  readonly #ready = deferred<unknown>();
  #page: Target | undefined;

  constructor(parts: Parts, calls: Calls, adoptChild: Adopt) {
    this.#parts = parts;
    this.#calls = calls;
    this.#adoptChild = adoptChild;
    parts.events.on(({ type }) => type === 'closed' && this.#ready.resolve(undefined));
  }

  /** Resolves once the page is watched, or gone. */
  get ready(): Promise<unknown> {
    return this.#ready.promise;
  }

  /** Starts watching a new target, and then lets it run. The first is the page. */
  watch(session: Session, { targetId: id, type }: Protocol.Target.TargetInfo, parent?: Target): void {
    // Playwright's second session on the page.
    if (id === this.#page?.id) return;
    const kind = this.#page ? (KINDS[type] ?? 'worker') : 'page';
    const target: Target = { id, kind, session, inPage: kind === 'page' || (kind === 'frame' && !!parent?.inPage) };
    // Its opener waits until it runs, so it cannot be closed any sooner.
    if (kind === 'popup' && this.#popups().length >= LIMITS.popupsPerPage) setImmediate(() => this.#close(target));
    this.#all.set(id, target);
    session.ended.on(() => this.#all.get(id) === target && this.#all.delete(id));
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) =>
      this.#adoptChild(session.connection.session(sessionId), targetInfo, target),
    );
    if (target.inPage) this.#calls.watch(target);
    const watching = Promise.all([
      this.#parts.watch(target),
      session.attempt('Target.setAutoAttach', {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: 'iframe' }, { type: 'worker' }],
      }),
      kind === 'page' && session.attempt('Emulation.setFocusEmulationEnabled', { enabled: true }),
      session.attempt('Runtime.runIfWaitingForDebugger'),
    ]);
    session.on('Inspector.targetReloadedAfterCrash', () => session.attempt('Runtime.runIfWaitingForDebugger'));
    if (kind === 'frame') session.on('Inspector.targetCrashed', () => session.end());
    if (kind !== 'page') return;
    this.#page = target;
    const lose = (how: string): void =>
      this.lost.emit(environmentError('page_crashed', `The page ${how}. Run it again, or open it anew.`));
    session.on('Inspector.targetCrashed', () => lose('crashed'));
    session.ended.on(() => (session.connection.root.open ? lose('was closed') : this.lost.emit(browserGone())));
    this.#ready.resolve(watching);
  }

  async closePopups(): Promise<void> {
    await Promise.all(this.#popups().map((popup) => this.#close(popup)));
  }

  /** Takes every target offline, and stops the scripts of its documents. */
  async silence(): Promise<void> {
    const offline = { offline: true, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
    const work = [...this.#all.values()].flatMap((target) => [
      target.session.attempt('Network.emulateNetworkConditions', offline),
      hasDocuments(target) && target.session.attempt('Emulation.setScriptExecutionDisabled', { value: true }),
    ]);
    await within(1_000, Promise.all(work));
  }

  detach(): void {
    for (const { session } of [...this.#all.values()]) session.end();
  }

  #close({ id }: Target): Promise<unknown> {
    return this.#parts.host.root.attempt('Target.closeTarget', { targetId: id });
  }

  #popups(): Target[] {
    return [...this.#all.values()].filter(({ kind }) => kind === 'popup');
  }
}

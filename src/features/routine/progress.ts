// How far a run has come, and what it needs to go on from there in another process.
import { join } from 'node:path';
import type { Page } from '../../browser/types.ts';
import type { StorageState } from '../../config/storage-state.ts';
import { parsePath } from '../../model/path.ts';
import { referencesIn } from '../../model/references.ts';
import { isAbsolute, storedUrl } from '../../runtime/origins.ts';
import { ignore } from '../../util/async.ts';
import { homeFolder, makePrivate } from '../../util/home.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { isRunning } from '../../util/processes.ts';
import { digestOf, newKey, seal, unseal } from './crypto.ts';
import type { CallStep, Routine } from './format.ts';
import { busy, Journal, pruneJournals, type RunState } from './journal.ts';
import type { FoundSite } from './site.ts';
import { Stop } from './stop.ts';

/** Where the last write left the browser. */
interface SavedPage {
  url: string;
  origin: string;
  state: StorageState;
}

export function journalFolder(given?: string): string {
  return makePrivate(given ?? join(homeFolder(), 'routines'));
}

export class Progress {
  readonly journal: Journal;
  /** The idempotency keys of this run. */
  readonly keys: RunState['keys'];
  /** By the name of their step. */
  readonly results: Map<string, Json>;
  readonly #routine: Routine;
  readonly #site: FoundSite;
  readonly #login: string;
  readonly #secret: string;

  /** A run is known by what it does, so that accepting a changed contract makes it forget none of its writes. */
  constructor(
    routine: Routine,
    run: { inputs: JsonObject; site: FoundSite; login: string; folder: string; restart?: boolean },
  ) {
    const actions = routine.steps.map((step) => ('call' in step ? [step.call, step.input] : 'pick' in step));
    const { pathname } = new URL(run.site.url);
    const identity = [actions, routine.account?.fingerprint, run.inputs, run.site.identity, routine.url, pathname];
    [this.#routine, this.#site, this.#login] = [routine, run.site, run.login];
    this.#secret = digestOf('seal', identity);
    pruneJournals(run.folder);
    this.journal = new Journal(join(run.folder, digestOf('name', identity).slice(0, 32)));

    const { pid, until = 0 } = this.journal.state.sending ?? {};
    if (pid && isRunning(pid) && Date.now() < until) throw busy();
    if (run.restart && this.hasWritten) this.journal.reset();
    const { keys, login, results } = this.journal.state;
    if (this.hasWritten && !routine.account && login !== run.login) {
      const fact = 'An unfinished run with these inputs has written under another log-in.';
      throw new Stop(
        { status: 'wrong_account' },
        `${fact} Pass the same --storage-state, or give it up with --restart.`,
      );
    }
    this.keys = {
      ...Object.fromEntries(Object.entries(routine.keys).map(([name, form]) => [name, newKey(form)])),
      ...keys,
    };
    this.results = new Map(unseal<[string, Json][]>(results, this.#secret));
  }

  /** Whether a write of this run is done, or may be. */
  get hasWritten(): boolean {
    return this.journal.state.next > 0 || this.journal.state.sending !== undefined;
  }

  /** It opens only for the log-in that it came from. */
  get place(): SavedPage | undefined {
    const place = unseal<SavedPage>(this.journal.state.place, digestOf(this.#secret, this.#login));
    if (!place) return undefined;
    const { origin } = this.#site;
    const origins = place.state.origins.map((each) => (each.origin === place.origin ? { ...each, origin } : each));
    return { url: new URL(place.url, origin).href, origin, state: { ...place.state, origins } };
  }

  /** Once this has returned, and not before, the write of the step at `index` may be sent. */
  sending(index: number, longestMs: number, consent: Partial<RunState>): void {
    const sending = { step: index, at: new Date().toISOString(), pid: process.pid, until: Date.now() + longestMs };
    this.journal.save({ ...consent, sending, keys: this.keys, login: this.#login, results: this.#sealed(index) });
  }

  /** This process has stopped waiting for the outcome. */
  unknown(): void {
    const { sending } = this.journal.state;
    if (sending?.pid) this.journal.save({ sending: { step: sending.step, at: sending.at } });
  }

  /** The write did not happen. Its key stays, in case it still arrives. */
  notWritten(): void {
    this.journal.save({ sending: undefined });
  }

  /** The site refused the write, and would give that key the same answer, so the next run gets a new one. */
  refused(index: number): void {
    const used = new Set(
      referencesIn(this.#routine.steps.slice(0, index)).map(({ name, path }) => name === 'keys' && path[0]),
    );
    const keys = Object.fromEntries(Object.entries(this.keys).filter(([name]) => used.has(name)));
    this.journal.save({ sending: undefined, keys: this.journal.state.next ? keys : {} });
  }

  /** `before` is the page's URL before the write. */
  async written(index: number, page: Page, before: string): Promise<void> {
    if (index === this.#routine.steps.length - 1) return this.completed();
    this.journal.save({ sending: undefined, next: index + 1, results: this.#sealed(index + 1) });
    const state = await page.storageState().catch(ignore);
    if (!state) return;
    const { origin } = this.#site;
    // Where the write may have been a GET, opening the page that it led to would make it again.
    const { writes = [] } = this.#routine.steps[index] as CallStep;
    const mayReopen =
      writes.length > 0 && !writes.some(({ route }) => route.startsWith('GET ')) && isAbsolute(page.url());
    const place: SavedPage = { url: storedUrl(mayReopen ? page.url() : before, origin), origin, state };
    this.journal.save({ place: seal(place, digestOf(this.#secret, this.#login)) });
  }

  completed(): void {
    if (this.hasWritten) this.journal.reset({ completedAt: new Date().toISOString() });
  }

  /** The results that the steps from `index` on refer to. */
  #sealed(index: number): string {
    const later = this.#routine.steps.slice(index);
    const picked = later.flatMap((step) => ('pick' in step ? [parsePath(step.pick)[0]] : []));
    const needed = new Set([...referencesIn(later).map(({ name }) => name), ...picked]);
    return seal(
      [...this.results].filter(([name]) => needed.has(name)),
      this.#secret,
    );
  }
}

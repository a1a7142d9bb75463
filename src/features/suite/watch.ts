// Tells when a run should follow, from changes to a project's files.
import { once } from 'node:events';
import { relative, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { Signal } from '../../util/async.ts';
import { environmentError, messageOf, type ProofError } from '../../util/errors.ts';

/** An editor or a build writes several times for one change. */
const QUIET_MS = 150;
const FOREVER = Number.POSITIVE_INFINITY;
const NEVER_WATCHED = /(^|[/\\])(\.[^./\\]|node_modules([/\\]|$))|(\.log|\.tmp|~)$/;
/** Only people write these. */
const WRITTEN_BY_HAND = /\.webmcp\.(ya?ml|json)$|webmcp-proof\.config\.\w+$/;

export class Watcher {
  readonly #watcher: FSWatcher;
  readonly #activity = new Signal();
  readonly #changed = new Set<string>();
  /** Files that runs write themselves, such as a server's database. Following them would never end. */
  readonly #outputs = new Set<string>();
  #duringLastRun = new Set<string>();
  #followedUp = false;
  #problem: ProofError | undefined;

  private constructor(dir: string, more: readonly string[]) {
    const named = new Set(more.map((path) => resolve(path)));
    const ignored = (path: string): boolean => !named.has(resolve(path)) && NEVER_WATCHED.test(relative(dir, path));
    this.#watcher = watch([dir, ...named], { ignoreInitial: true, ignorePermissionErrors: true, ignored })
      .on('all', (event, path) => {
        if (event.endsWith('Dir') || this.#outputs.has(resolve(path))) return;
        this.#changed.add(resolve(path));
        this.#activity.emit();
      })
      .on('error', (error) => {
        const message = `Cannot watch the files: ${messageOf(error)}. Run it from a smaller folder, or without --watch.`;
        this.#problem = environmentError('cannot_watch', message);
        this.#activity.emit();
      });
  }

  /** Watches a folder, and `more` files or folders wherever they are. */
  static async start(dir: string, more: readonly string[] = []): Promise<Watcher> {
    const watcher = new Watcher(dir, more);
    await once(watcher.#watcher, 'ready').catch(() => undefined);
    return watcher;
  }

  /** Never counts changes to these files, which we write ourselves. */
  ignore(files: readonly string[]): void {
    for (const file of files) {
      this.#outputs.add(resolve(file));
      this.#changed.delete(resolve(file));
    }
  }

  /** Call it as a run ends. Gives the files whose change calls for the next run, or undefined once `signal` aborts. */
  async next(signal: AbortSignal): Promise<string[] | undefined> {
    const wake = (): void => this.#activity.emit();
    signal.addEventListener('abort', wake);
    try {
      this.#detectOutputs();
      await this.#activity.until(
        () => this.#changed.size > 0 || signal.aborted || this.#problem !== undefined,
        FOREVER,
      );
      // A file that never stops changing must not put the run off for good.
      for (let round = 0; round < 20 && !signal.aborted && (await this.#activity.next(QUIET_MS)); round++);
    } finally {
      signal.removeEventListener('abort', wake);
    }
    if (this.#problem) throw this.#problem;
    const changed = [...this.#changed];
    this.#changed.clear();
    return signal.aborted ? undefined : changed;
  }

  close(): Promise<void> {
    return this.#watcher.close();
  }

  /**
   * A file that changed during a run was saved by a person or written by that run. It gets one more run; if it
   * changes during that one too, it is an output.
   */
  #detectOutputs(): void {
    const unclear = [...this.#changed].filter((file) => !WRITTEN_BY_HAND.test(file));
    if (this.#followedUp) {
      this.ignore(unclear.filter((file) => this.#duringLastRun.has(file)));
      for (const file of unclear) this.#changed.delete(file);
    }
    this.#duringLastRun = new Set(unclear);
    this.#followedUp = !this.#followedUp && unclear.length > 0;
  }
}

import { launchBrowser } from '../browser/launch.ts';
import type { Browser, ControlWrites, Page } from '../browser/types.ts';
import type { StorageState } from '../config/storage-state.ts';
import type { BrowserInfo } from '../model/records.ts';
import { originOf } from '../model/routes.ts';
import { ignore } from '../util/async.ts';
import { asProofError, interruptedError, usageError } from '../util/errors.ts';
import { controlWrites } from './late-writes.ts';
import { loadPage } from './load.ts';
import { type Account, type OpenOptions, recordingOptions } from './page-options.ts';
import type { Settings } from './settings.ts';
import type { StaticServer } from './static-server.ts';
import { parseTarget } from './target.ts';
import { applyWritePolicy, loopbackPolicy, type WritePolicy } from './write-policy.ts';

/** Runs `work` once for each key. A failure is retried, except a rejected log-in, which could lock the account. */
function cached<T>(results: Map<string, Promise<T>>, key: string, work: () => Promise<T>): Promise<T> {
  const result = results.get(key) ?? work();
  results.set(key, result);
  result.catch((error) => asProofError(error).code !== 'login_failed' && results.delete(key));
  return result;
}

/**
 * Everything that a run needs around its pages: the config's servers, served folders and the browser. Each starts on
 * first use, and `close` ends them all. Aborting `signal` closes the browser, so that whatever waits on it ends.
 */
export class Harness {
  readonly settings: Settings;
  readonly signal: AbortSignal | undefined;
  /** Set once a browser has started. */
  browserInfo: BrowserInfo | undefined;
  #browser: Promise<Browser> | undefined;
  #site: Promise<string | undefined> | undefined;
  #closed = false;
  readonly #launch: typeof launchBrowser;
  readonly #served = new Map<string, Promise<StaticServer>>();
  readonly #states = new Map<string, StorageState>();
  readonly #logins = new Map<string, Promise<StorageState>>();
  readonly #loginChecks = new Map<string, Promise<void>>();
  readonly #controls = new Map<string, ControlWrites>();
  readonly #stops: (() => Promise<void>)[] = [];

  constructor(settings: Settings, signal?: AbortSignal, launch: typeof launchBrowser = launchBrowser) {
    this.#launch = launch;
    this.settings = settings;
    this.signal = signal;
    signal?.addEventListener('abort', () => void this.#closeBrowser(), { once: true });
  }

  /** Starts the config's servers and returns the base URL, if there is one. With `--url` elsewhere, none start. */
  startSite(): Promise<string | undefined> {
    this.#site ??= this.#startSite(this.settings.url);
    return this.#site;
  }

  /** A URL, a path from `dir` (which is then served), or something relative to the base URL. The default is the base URL. */
  async resolveUrl(written: string | undefined, dir: string = process.cwd()): Promise<string> {
    const { url, project } = this.settings;
    const hasBase = this.#hasBase();
    if (written === undefined && !hasBase) {
      throw usageError('missing_url', 'There is no page to open. Give a URL, or set baseUrl or servers in the config.');
    }
    const target = parseTarget(written ?? '', dir, hasBase);
    if (target.kind === 'path') return (await this.#serve(target.path)) + target.suffix;
    if (target.kind === 'relative') return new URL(target.reference, await this.startSite()).href;
    if (url === undefined && project.config.servers?.some((server) => originOf(server.url) === originOf(target.url))) {
      this.#site ??= this.#startSite(target.url);
      await this.#site;
    }
    return target.url;
  }

  /** The browser, launched again if the last one crashed. */
  async browser(): Promise<Browser> {
    const last = this.#browser;
    const found = await last;
    if (this.#closed || this.signal?.aborted) throw interruptedError();
    if (found?.alive) return found;
    if (this.#browser === last) {
      this.#browser = Promise.resolve(found?.close()).then(() => this.#launch(this.settings.browser));
    }
    const browser = await (this.#browser as Promise<Browser>);
    this.browserInfo = browser.info;
    return browser;
  }

  /** A blank page in a fresh context for the site at `url`: logged in, with that checked and `writes` applied. */
  async newPage(url: string, options: OpenOptions = {}): Promise<Page> {
    if (options.checkLogin !== false) await this.checkLogin(url, options);
    const storageState = await this.storageState(url, options);
    const given = { ...recordingOptions(this.settings), origin: originOf(url), headers: this.settings.headers };
    const control = this.#controlFor(url, options);
    const page = await (await this.browser()).newPage({ ...given, control, ...options, storageState });
    if (!options.allowLoadWrites) await applyWritePolicy(page, options.writes ?? 'allow', options);
    return page;
  }

  /** `newPage`, loaded with `url`. */
  openPage(url: string, options: OpenOptions = {}): Promise<Page> {
    return this.openPageWith(url, options, (page) => page);
  }

  /** `openPage` for a caller that listens to the page from before its load. Returns the result of `attach`. */
  async openPageWith<T>(url: string, options: OpenOptions, attach: (page: Page) => T | Promise<T>): Promise<T> {
    const page = await this.newPage(url, options);
    try {
      const attached = await attach(page);
      await loadPage(page, url, options.rejectStatus);
      if (options.allowLoadWrites) {
        await page.listTools({ waitMs: options.waitMs });
        await applyWritePolicy(page, options.writes ?? 'allow', options);
      }
      return attached;
    } catch (error) {
      await page.close();
      throw error;
    }
  }

  /** The log-in state for a page at `url`: the given one, that of the config's `login`, or the configured file. */
  async storageState(url: string, { worker = 0, storageState }: Account = {}): Promise<StorageState | undefined> {
    const { storageStates: files, logsIn } = this.settings;
    if (storageState !== undefined) return this.#readState(storageState);
    const saved = (await this.#readState(files[worker % files.length])) ?? null;
    const start = logsIn ? await this.#startOf(url) : undefined;
    // Credentials are never typed into another site than the one that they are for.
    if (!logsIn || (!start && this.#hasBase())) return saved ?? undefined;
    return cached(this.#logins, `${originOf(url)} ${worker}`, async () =>
      (await import('./login.ts')).runLogin(this.settings, start ?? url, worker, (own) =>
        this.openPage(start ?? url, { ...own, storageState: saved, rejectStatus: 'none' }),
      ),
    );
  }

  /** Logs in and runs `loginCheck`, once for each site and account, under the write policy of the page that asks. */
  async checkLogin(url: string, options: OpenOptions = {}): Promise<void> {
    if (options.storageState !== undefined) return;
    await this.storageState(url, options);
    if (!this.settings.project.config.loginCheck) return;
    const key = `${originOf(url)} ${this.#firstWorkerOf(options)}`;
    await cached(this.#loginChecks, key, () => this.#runLoginCheck(url, options));
  }

  /** Runs the check again, after a tool was missing. It throws only `not_logged_in`. */
  async recheckLogin(url: string, options: OpenOptions): Promise<void> {
    if (!this.settings.project.config.loginCheck) return;
    await this.#runLoginCheck(url, options).catch((error) => {
      if (asProofError(error).code === 'not_logged_in') throw error;
    });
  }

  /** The policy for a page at `url` of a command that really writes. */
  writePolicy(url: string): WritePolicy {
    return loopbackPolicy(url, this.settings.allowWrites);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#closeBrowser();
    await this.#site?.catch(ignore);
    await Promise.all(this.#stops.splice(0).map((stop) => stop()));
    for (const server of this.#served.values()) (await server.catch(ignore))?.close();
  }

  /** Control pages load as the page itself did. Any other URL is loaded with its writes blocked. */
  #controlFor(start: string, options: OpenOptions): ControlWrites {
    const { storageState, legacyApi, headers, allowLoadWrites } = options;
    const worker = this.#firstWorkerOf(options);
    const own = { worker, storageState, legacyApi, ...(headers && { headers }), checkLogin: false };
    const policy = allowLoadWrites ? 'allow' : options.writes;
    const key = JSON.stringify([start, own, policy]);
    const control =
      this.#controls.get(key) ??
      controlWrites((url) => this.newPage(start, { ...own, writes: url === start ? policy : 'block' }));
    this.#controls.set(key, control);
    return control;
  }

  /** The first worker that has the same account. */
  #firstWorkerOf({ worker = 0 }: Account): number {
    const { storageStates, logsIn } = this.settings;
    return logsIn ? worker : worker % (storageStates.length || 1);
  }

  async #closeBrowser(): Promise<void> {
    await (await this.#browser?.catch(ignore))?.close();
  }

  async #runLoginCheck(url: string, options: OpenOptions): Promise<void> {
    const start = (await this.#startOf(url)) ?? url;
    const { worker, storageState, writes, except, allowLoadWrites, waitMs } = options;
    const shared = { worker, storageState, writes, except, allowLoadWrites, waitMs };
    const { runLoginCheck } = await import('./login.ts');
    await runLoginCheck(this.settings, start, (own) =>
      this.openPage(start, { ...shared, ...own, checkLogin: false, rejectStatus: 'none' }),
    );
  }

  #hasBase(): boolean {
    const { url, project } = this.settings;
    return Boolean(url ?? project.config.baseUrl ?? project.config.servers?.length);
  }

  /** The base URL, if the page at `url` is on that site. No server starts for a page that is elsewhere. */
  async #startOf(url: string): Promise<string | undefined> {
    const { url: given, project } = this.settings;
    const base = await (given === undefined && project.config.servers?.length ? this.#site : this.startSite());
    return base && originOf(base) === originOf(url) ? base : undefined;
  }

  async #readState(file: Account['storageState']): Promise<StorageState | undefined> {
    if (typeof file !== 'string') return file ?? undefined;
    const state = this.#states.get(file) ?? (await import('../config/storage-state.ts')).readStorageState(file);
    this.#states.set(file, state);
    return state;
  }

  async #serve(path: string): Promise<string> {
    const server = this.#served.get(path) ?? import('./static-server.ts').then(({ serveStatic }) => serveStatic(path));
    this.#served.set(path, server);
    return (await server).url;
  }

  async #asBase(written: string, dir: string): Promise<string> {
    const target = parseTarget(written, dir, false);
    return target.kind === 'path' ? (await this.#serve(target.path)) + target.suffix : (target as { url: string }).url;
  }

  /** A `given` URL that is one of the servers' starts them unless it answers already. */
  async #startSite(given: string | undefined): Promise<string | undefined> {
    const { config, dir } = this.settings.project;
    const base = given === undefined ? undefined : await this.#asBase(given, process.cwd());
    if (!config.servers?.length) return base ?? (config.baseUrl && this.#asBase(config.baseUrl, dir));

    const { planServers, startServer } = await import('./servers.ts');
    const { servers, fill } = await planServers(config.servers);
    if (base) {
      const configured = servers.some((server) => originOf(server.url) === originOf(base));
      if (!configured || (await (await import('./ports.ts')).isListening(base))) return base;
    }
    for (const server of servers) this.#stops.push(await startServer(server, dir, this.signal));
    if (base && this.settings.url !== undefined) return base;
    return config.baseUrl ? this.#asBase(fill(config.baseUrl), dir) : new URL('/', servers[0]?.url).href;
  }
}

/** Runs `work` with servers and a browser available, and stops them afterwards. */
export async function withHarness<T>(
  settings: Settings,
  signal: AbortSignal | undefined,
  work: (harness: Harness) => Promise<T>,
): Promise<T> {
  const harness = new Harness(settings, signal);
  try {
    return await work(harness);
  } finally {
    await harness.close();
  }
}

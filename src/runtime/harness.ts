import { launchBrowser } from '../browser/launch.ts';
import type { Browser, Page, PageOptions } from '../browser/types.ts';
import type { StorageState } from '../config/storage-state.ts';
import type { BrowserInfo } from '../model/records.ts';
import { isLoopback, originOf } from '../model/routes.ts';
import { ignore } from '../util/async.ts';
import { interruptedError, usageError } from '../util/errors.ts';
import type { Settings } from './settings.ts';
import type { StaticServer } from './static-server.ts';
import { parseTarget } from './target.ts';

export interface OpenOptions extends Partial<Omit<PageOptions, 'storageState'>> {
  /** Picks this worker's entry of the config's storage states. */
  worker?: number;
  /** A file or a state that takes the place of the configured one; null for none. */
  storageState?: string | StorageState | null;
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
  readonly #served = new Map<string, Promise<StaticServer>>();
  readonly #states = new Map<string, StorageState>();
  readonly #stops: (() => Promise<void>)[] = [];

  constructor(settings: Settings, signal?: AbortSignal) {
    this.settings = settings;
    this.signal = signal;
    signal?.addEventListener('abort', () => void this.#closeBrowser(), { once: true });
  }

  /** Starts the config's servers and returns the base URL, if there is one. With `--url` elsewhere, none start. */
  startSite(): Promise<string | undefined> {
    this.#site ??= this.#startSite(this.settings.url);
    return this.#site;
  }

  /** A URL, a path from `dir` (which is then served), or something relative to the base URL. Nothing is the base. */
  async resolveUrl(written: string | undefined, dir: string = process.cwd()): Promise<string> {
    const { url, project } = this.settings;
    const hasBase = Boolean(url ?? project.config.baseUrl ?? project.config.servers?.length);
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
      this.#browser = Promise.resolve(found?.close()).then(() => launchBrowser(this.settings.browser));
    }
    const browser = await (this.#browser as Promise<Browser>);
    this.browserInfo = browser.info;
    return browser;
  }

  /** A blank page in a fresh context, set up for the site at `url` (as `resolveUrl` gave it). */
  async newPage(url: string, { worker = 0, storageState, ...options }: OpenOptions = {}): Promise<Page> {
    const { headers, project, redactor, storageStates, timeoutMs } = this.settings;
    const file = storageState === undefined ? storageStates[worker % storageStates.length] : storageState;
    const state = typeof file === 'string' ? await this.#readState(file) : (file ?? undefined);
    const { reads, writes, ignore: ignored, refusal } = project.config;
    return (await this.browser()).newPage({
      origin: originOf(url),
      headers,
      storageState: state,
      routes: { reads, writes, ignore: ignored },
      refusals: refusal,
      timeoutMs,
      redactor,
      ...options,
    });
  }

  /** `newPage`, then `goto`. */
  async openPage(url: string, options?: OpenOptions): Promise<Page> {
    const page = await this.newPage(url, options);
    try {
      await page.goto(url);
      return page;
    } catch (error) {
      await page.close();
      throw error;
    }
  }

  /** Whether a command that really writes may do so at this URL. */
  mayWrite(url: string): boolean {
    return this.settings.allowWrites || isLoopback(url);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#closeBrowser();
    await this.#site?.catch(ignore);
    await Promise.all(this.#stops.splice(0).map((stop) => stop()));
    for (const server of this.#served.values()) (await server.catch(ignore))?.close();
  }

  async #closeBrowser(): Promise<void> {
    await (await this.#browser?.catch(ignore))?.close();
  }

  async #readState(file: string): Promise<StorageState> {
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
      const ours = servers.some((server) => originOf(server.url) === originOf(base));
      if (!ours || (await (await import('./ports.ts')).isListening(base))) return base;
    }
    for (const server of servers) this.#stops.push(await startServer(server, dir, this.signal));
    if (base && this.settings.url !== undefined) return base;
    return config.baseUrl ? this.#asBase(fill(config.baseUrl), dir) : new URL('/', servers[0]?.url).href;
  }
}

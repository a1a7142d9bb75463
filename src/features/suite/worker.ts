import type { Page, Settle } from '../../browser/types.ts';
import { originOf } from '../../model/routes.ts';
import { checkLogin } from '../../runtime/steps/login.ts';
import { ignore } from '../../util/async.ts';
import type { TestContext } from './types.ts';

/** What one worker keeps between its tests: the page that `isolation: storage` reuses, and who is logged in. */
export class Worker {
  #kept: { page: Page; kind: string } | undefined;
  #kind = '';
  readonly #loggedIn = new Set<string>();

  /** A page without state: the kept one if `reuse` allows it and it is set up alike, or else a fresh context. */
  async page({ harness, url, who }: TestContext, settle: Settle, reuse: boolean): Promise<Page> {
    this.#kind = JSON.stringify([originOf(url), who, settle]);
    const kept = this.#kept;
    if (reuse && kept?.kind === this.#kind && kept.page.alive) {
      this.#kept = undefined;
      return kept.page;
    }
    await this.close();
    return harness.newPage(url, { ...who, settle });
  }

  /** Takes back the page that `page` gave last. One that cannot be cleared is closed, never used again. */
  async release(page: Page, keep: boolean): Promise<void> {
    const cleared = keep && (await page.reset().then(() => true, ignore));
    if (cleared) this.#kept = { page, kind: this.#kind };
    else await page.close().catch(ignore);
  }

  /** Runs the config's log-in check, once for each site unless `again`. A test with its own state has none. */
  async checkLogin({ harness, url, who }: TestContext, again = false): Promise<void> {
    const origin = originOf(url);
    if (!harness.settings.project.config.loginCheck || who.storageState !== undefined) return;
    if (this.#loggedIn.has(origin) && !again) return;
    const base = await harness.startSite();
    await checkLogin(harness, base && originOf(base) === origin ? base : url, who);
    this.#loggedIn.add(origin);
  }

  async close(): Promise<void> {
    await this.#kept?.page.close().catch(ignore);
    this.#kept = undefined;
  }
}

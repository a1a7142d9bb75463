import type { Page, Settle } from '../../browser/types.ts';
import type { SuiteTest } from '../../config/suite-test.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { WritePolicy } from '../../runtime/write-policy.ts';
import { ignore } from '../../util/async.ts';
import type { TestContext } from './types.ts';

/** A suite's own steps write anywhere. Drills and replayed evals follow the policy of their commands. */
export function writePolicyOf(test: SuiteTest, harness: Harness, url: string): WritePolicy {
  if (test.blockWrites === true) return 'block';
  return test.replayed || test.drill || harness.settings.guardWrites ? harness.writePolicy(url) : 'allow';
}

/** What one worker keeps between its tests: the page that `isolation: storage` reuses. */
export class Worker {
  #kept: { page: Page; kind: string } | undefined;
  #kind = '';

  /** A page without state: the kept one if `reuse` allows it and it has the same options, or else a fresh context. */
  async page({ harness, url, who, writes }: TestContext, settle: Settle, reuse: boolean): Promise<Page> {
    this.#kind = JSON.stringify([originOf(url), who, settle, writes]);
    const kept = this.#kept;
    if (reuse && kept?.kind === this.#kind && kept.page.alive) {
      this.#kept = undefined;
      return kept.page;
    }
    await this.close();
    return harness.newPage(url, { ...who, settle, writes });
  }

  /** Takes back the page that `page` gave last. One that cannot be cleared is closed, never used again. */
  async release(page: Page, keep: boolean): Promise<void> {
    const cleared = keep && (await page.reset().then(() => true, ignore));
    if (cleared) this.#kept = { page, kind: this.#kind };
    else await page.close().catch(ignore);
  }

  async close(): Promise<void> {
    await this.#kept?.page.close().catch(ignore);
    this.#kept = undefined;
  }
}

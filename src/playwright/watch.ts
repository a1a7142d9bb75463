import type { BrowserContextOptions } from '@playwright/test';
import { type Adopted, adoptPage } from '../browser/attached/adopt.ts';
import type { Loan } from '../browser/attached/types.ts';
import { learnState } from '../browser/page/secrets.ts';
import type { PageOptions } from '../browser/types.ts';
import { readStorageState } from '../config/storage-state.ts';
import { originOf } from '../model/routes.ts';
import type { Settings } from '../runtime/settings.ts';
import type { Redactor } from '../semantics/redact.ts';

/** The user's `use` options that bear on us. */
export type Use = Pick<
  BrowserContextOptions,
  'baseURL' | 'storageState' | 'extraHTTPHeaders' | 'httpCredentials' | 'ignoreHTTPSErrors'
>;

/** A test's page, as we watch it. */
export interface Watch extends Adopted {
  loan: Loan;
  use: Use;
  options: PageOptions & { redactor: Redactor };
  /** Every tool that the page has offered. */
  offered: Set<string>;
}

function learnSecrets(redactor: Redactor, { storageState, httpCredentials, extraHTTPHeaders }: Use): void {
  for (const { password } of [httpCredentials ?? []].flat()) redactor.addSecret(password);
  redactor.learn(extraHTTPHeaders);
  try {
    const state = typeof storageState === 'string' ? readStorageState(storageState) : storageState;
    if (state) learnState(redactor, { cookies: state.cookies ?? [], origins: state.origins ?? [] });
  } catch {
    // Playwright reads more kinds of state than we do. Their cookies are still learnt as they are sent.
  }
}

/** Of our config, only what judges calls applies. Log-in, headers and servers are Playwright's. */
export async function watchPage(loan: Loan, use: Use, { project, timeoutMs, redactor }: Settings): Promise<Watch> {
  const { reads, writes, ignore, refusal: refusals, legacyApi } = project.config;
  const origin = use.baseURL ? originOf(use.baseURL) : '';
  const options = {
    origin,
    routes: { reads, writes, ignore },
    refusals,
    timeoutMs,
    redactor,
    ...(legacyApi && { legacyApi }),
  };
  learnSecrets(redactor, use);
  const adopted = await adoptPage(loan, options);
  const offered = new Set<string>();
  adopted.page.events.on((event) => {
    if (event.type === 'catalog') for (const name of event.change.added) offered.add(name);
  });
  return { ...adopted, loan, use, options, offered };
}

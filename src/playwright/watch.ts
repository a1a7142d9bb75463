import type { BrowserContextOptions } from '@playwright/test';
import { type Adopted, adoptPage } from '../browser/attached/adopt.ts';
import type { Attachment } from '../browser/attached/types.ts';
import { learnState } from '../browser/page/secrets.ts';
import type { PageOptions } from '../browser/types.ts';
import { readStorageState } from '../config/storage-state.ts';
import { originOf } from '../model/routes.ts';
import { recordingOptions } from '../runtime/page-options.ts';
import type { Settings } from '../runtime/settings.ts';
import type { Redactor } from '../semantics/redact.ts';

/** The user's `use` options that affect us. */
export type UseOptions = Pick<
  BrowserContextOptions,
  'baseURL' | 'storageState' | 'extraHTTPHeaders' | 'httpCredentials' | 'ignoreHTTPSErrors'
>;

/** A test's page, as we watch it. */
export interface WatchedPage extends Adopted {
  attachment: Attachment;
  use: UseOptions;
  options: PageOptions & { redactor: Redactor };
  /** Every tool that the page has offered. */
  offered: Set<string>;
}

function learnSecrets(redactor: Redactor, { storageState, httpCredentials, extraHTTPHeaders }: UseOptions): void {
  for (const { password } of [httpCredentials ?? []].flat()) redactor.addSecret(password);
  redactor.learn(extraHTTPHeaders);
  try {
    const state = typeof storageState === 'string' ? readStorageState(storageState) : storageState;
    if (state) learnState(redactor, { cookies: state.cookies ?? [], origins: state.origins ?? [] });
  } catch {
    // Playwright reports a bad state itself.
  }
}

/** Of our config, only the settings for calls apply. Log-in, headers and servers are Playwright's. */
export async function watchPage(attachment: Attachment, use: UseOptions, settings: Settings): Promise<WatchedPage> {
  const { legacyApi } = settings.project.config;
  const origin = use.baseURL ? originOf(use.baseURL) : '';
  const options = { ...recordingOptions(settings), origin, ...(legacyApi && { legacyApi }) };
  learnSecrets(settings.redactor, use);
  const adopted = await adoptPage(attachment, options);
  const offered = new Set<string>();
  adopted.page.events.on((event) => {
    if (event.type === 'catalog') for (const name of event.change.added) offered.add(name);
  });
  return { ...adopted, attachment, use, options, offered };
}

import type { Browser, BrowserContextOptions } from '@playwright/test';
import { type Adopted, adoptPage } from '../browser/attached/adopt.ts';
import type { Attachment } from '../browser/attached/types.ts';
import { learnState } from '../browser/page/secrets.ts';
import type { Page, PageOptions } from '../browser/types.ts';
import { readStorageState } from '../config/storage-state.ts';
import { originOf } from '../model/routes.ts';
import { controlWrites } from '../runtime/late-writes.ts';
import { recordingOptions } from '../runtime/page-options.ts';
import type { Settings } from '../runtime/settings.ts';
import { applyWritePolicy } from '../runtime/write-policy.ts';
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
  /** Runs when no fixture needs the page any more. */
  beforeClose?(): Promise<void>;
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

/** A page in a new context of the same browser. Playwright Test fills in the rest of the user's `use` options. */
export async function openBeside(
  attachment: Attachment,
  storageState: UseOptions['storageState'],
  options: PageOptions,
): Promise<Page> {
  const context = await (attachment.page.context().browser() as Browser).newContext({ storageState });
  try {
    return (await adoptPage({ ...attachment, page: await context.newPage(), ownsContext: true }, options)).page;
  } catch (error) {
    await context.close();
    throw error;
  }
}

/** Of our config, only the settings for calls apply. Log-in, headers and servers are Playwright's. */
export async function watchPage(attachment: Attachment, use: UseOptions, settings: Settings): Promise<WatchedPage> {
  const { legacyApi } = settings.project.config;
  const origin = use.baseURL ? originOf(use.baseURL) : '';
  const options = { ...recordingOptions(settings), origin, ...(legacyApi && { legacyApi }) };
  // The test's routes and init scripts are not on these pages, so no write of theirs may leave.
  const control = controlWrites(async () => {
    const state = await attachment.page.context().storageState({ indexedDB: true });
    const page = await openBeside(attachment, state, options);
    await applyWritePolicy(page, 'block');
    return page;
  });
  learnSecrets(settings.redactor, use);
  const adopted = await adoptPage(attachment, { ...options, control });
  const offered = new Set<string>();
  adopted.page.events.on((event) => {
    if (event.type === 'catalog') for (const name of event.change.added) offered.add(name);
  });
  return { ...adopted, attachment, use, options, offered };
}

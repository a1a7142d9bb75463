import type { Page } from '../browser/types.ts';
import type { CallRecord, Tool } from '../model/records.ts';
import type { Harness } from '../runtime/harness.ts';
import { Redactor } from '../semantics/redact.ts';
import { usageError } from '../util/errors.ts';
import { CALL_OPTIONS, checkOptions, inputOf, MILLISECONDS, SITE_OPTIONS } from './arguments.ts';
import { unexpectedResultError, withCallerStack } from './errors.ts';
import type { AnyTools, CallOptions, CallTool, SiteOptions, ToolTypes } from './types.ts';

export interface ToolPage<Tools extends ToolTypes<Tools> = AnyTools> {
  /** The catalog once it is stable, sorted by name. */
  tools(options?: { waitMs?: number }): Promise<Tool[]>;
  call: CallTool<Tools>;
  /** Closes the page, and stops the servers that were started for it. The browser ends after its last page. */
  close(): Promise<void>;
}

function toolPage(page: Page, harness: Harness, url: string): ToolPage {
  const { redactor } = harness.settings;
  let closing: Promise<void> | undefined;
  const whileOpen = <T>(work: () => Promise<T>): Promise<T> =>
    withCallerStack(redactor, async () => {
      if (closing) throw usageError('page_closed', 'The page is closed. Call open() again.');
      return work();
    });
  const call = (name: string, given: unknown = {}, options: CallOptions = {}): Promise<CallRecord> =>
    whileOpen(async () => {
      checkOptions('call', options, CALL_OPTIONS);
      const input = inputOf(name, given);
      redactor.learn(input);
      const { requireLoaded } = await import('../runtime/load.ts');
      await requireLoaded(page, 'not-ready');
      await harness.checkLogin(url);
      const record = await page.call(name, input, options);
      // A page that died says nothing of the tool, even where `interrupted` was expected.
      if (!page.alive) await page.listTools();
      const problem = unexpectedResultError(record, options, redactor);
      if (problem) throw problem;
      return record;
    });
  return {
    tools: (options = {}) =>
      whileOpen(async () => {
        checkOptions('tools', options, { waitMs: MILLISECONDS });
        return structuredClone(await page.listTools(options));
      }),
    call: call as CallTool<AnyTools>,
    close(): Promise<void> {
      closing ??= page.drain().then(() => harness.close());
      return closing;
    },
  };
}

/**
 * Opens a page in a fresh context of a shared browser. `url` is a URL, a path like `./dist/` that is then served, or something
 * relative to the config's base URL, whose servers are then started. Without it, the base URL is opened.
 */
export function open<Tools extends ToolTypes<Tools> = AnyTools>(
  url?: string | URL,
  options: SiteOptions = {},
): Promise<ToolPage<Tools>> {
  const redactor = new Redactor();
  return withCallerStack(redactor, async () => {
    if (url !== undefined && typeof url !== 'string' && !(url instanceof URL)) {
      throw usageError('usage', "open() takes the URL first, as in open('http://localhost:3000/', options).");
    }
    checkOptions('open', options, SITE_OPTIONS);
    const [{ Harness }, { loadSettings }, { sharedBrowser }] = await Promise.all([
      import('../runtime/harness.ts'),
      import('../runtime/settings.ts'),
      import('./shared-browser.ts'),
    ]);
    const harness = new Harness(await loadSettings(options, redactor), undefined, sharedBrowser);
    try {
      const resolved = await harness.resolveUrl(url?.toString());
      // Like `list`, it opens any page. `call` is what fails.
      const page = await harness.openPage(resolved, { checkLogin: false, rejectStatus: 'none' });
      return toolPage(page, harness, resolved) as unknown as ToolPage<Tools>;
    } catch (error) {
      await harness.close();
      throw error;
    }
  });
}

import type { BrowserInfo } from '../../model/records.ts';
import { ignore, TIMED_OUT, within } from '../../util/async.ts';
import { environmentError, messageOf } from '../../util/errors.ts';
import { Connection } from '../cdp/connection.ts';
import { Chromium } from '../chromium.ts';
import { infoOf } from '../launch.ts';
import type { PageOptions } from '../types.ts';
import { AttachedTab } from './tab.ts';
import { tunnelTransport } from './tunnel.ts';
import type { AttachedPage, Attachment } from './types.ts';

const ADOPT_MS = 60_000;

export interface Adopted {
  page: AttachedPage;
  browser: BrowserInfo;
}

async function watch(connection: Connection, attachment: Attachment, options: PageOptions): Promise<Adopted> {
  const { page, args, webmcp } = attachment;
  const session = await page.context().newCDPSession(page);
  const [{ targetInfo }, { product }] = await Promise.all([
    session.send('Target.getTargetInfo'),
    connection.root.send('Browser.getVersion'),
  ]);
  await session.detach();
  const { targetId, browserContextId: contextId = '' } = targetInfo;
  const info = { ...infoOf(product, { legacyApi: options.legacyApi }), webmcp };
  const tab = new AttachedTab({ root: connection.root, contextId, info, args }, options, attachment, targetId);
  new Chromium(connection, info, { args }).watch(contextId, tab);
  await tab.open();
  return { page: tab, browser: info };
}

/** Starts watching a Playwright page, over a connection that ends when the result is closed. */
export async function adoptPage(attachment: Attachment, options: PageOptions): Promise<Adopted> {
  const browser = attachment.page.context().browser();
  const name = browser?.browserType().name();
  if (!browser || name !== 'chromium') {
    throw environmentError(
      'webmcp_unsupported',
      `WebMCP tools can be called only in Chromium, and this page is in ${name ?? 'a browser that Playwright hides'}. ` +
        "Add test.skip(({ browserName }) => browserName !== 'chromium').",
    );
  }
  // Without a listener Playwright would dismiss dialogs.
  if (attachment.ownsContext) attachment.page.on('dialog', ignore);
  let connection: Connection | undefined;
  try {
    connection = new Connection(await tunnelTransport(browser));
    const adopted = await within(ADOPT_MS, watch(connection, attachment, options));
    if (adopted !== TIMED_OUT) return adopted;
    throw new Error('it did not answer');
  } catch (error) {
    connection?.close();
    throw environmentError(
      'browser_unreachable',
      `Cannot watch Playwright's page: ${messageOf(error)}. The browser must allow a DevTools session of its own.`,
    );
  }
}

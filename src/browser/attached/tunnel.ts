import type { Browser as PlaywrightBrowser } from 'playwright-core';
import { ignore, Signal } from '../../util/async.ts';
import type { Transport } from '../cdp/transport.ts';

/**
 * A connection of our own to a browser that Playwright holds, with no port opened. Playwright drops the messages of
 * flattened sessions that it does not know, so ours travel inside one session that is not flattened.
 */
export async function tunnelTransport(browser: PlaywrightBrowser): Promise<Transport> {
  const outer = await browser.newBrowserCDPSession();
  const { targetInfo } = await outer.send('Target.getTargetInfo');
  const { sessionId } = await outer.send('Target.attachToTarget', { targetId: targetInfo.targetId, flatten: false });
  const messages = new Signal<string>();
  const closed = new Signal();
  const end = (): void => {
    browser.off('disconnected', end);
    closed.emit();
  };
  browser.on('disconnected', end);
  outer.on('Target.receivedMessageFromTarget', ({ message }) => messages.emit(message));
  outer.on('Target.detachedFromTarget', end);
  return {
    messages,
    closed,
    send: (message) => void outer.send('Target.sendMessageToTarget', { sessionId, message }).catch(end),
    close(): void {
      end();
      outer.detach().catch(ignore);
    },
  };
}

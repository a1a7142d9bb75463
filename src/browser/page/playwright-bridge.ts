// Shows Playwright one of our tabs as if it were a whole browser, over the connection that we have.
import type { ConnectOverCDPTransport, Page as PlaywrightPage } from 'playwright-core';
import { ignore } from '../../util/async.ts';
import type { Message, Session } from '../cdp/connection.ts';
import type { Parts } from './parts.ts';

function bridgeTo({ host: { root }, frames, events }: Parts): ConnectOverCDPTransport {
  const targetId = frames.top.id;
  const sessions = new Map<string, Session>();
  const deliver = (message: Message): void => void setImmediate(() => transport.onmessage?.(message));

  const forward = (sessionId: string): void => {
    const session = root.connection.session(sessionId);
    sessions.set(sessionId, session);
    session.messages.on((message) => {
      if (message.method === 'Target.attachedToTarget') forward(String(message.params?.sessionId));
      deliver(message);
    });
  };
  const attach = (reply: (answer: Message) => void): void => {
    const stop = root.messages.on((message) => {
      const info = message.params?.targetInfo as { targetId?: string } | undefined;
      if (message.method !== 'Target.attachedToTarget' || info?.targetId !== targetId) return;
      forward(String(message.params?.sessionId));
      deliver(message);
    });
    root.request('Target.attachToTarget', { targetId, flatten: true }, ({ error }) => {
      stop();
      reply(error ? { error } : { result: {} });
    });
  };

  const transport: ConnectOverCDPTransport = {
    send({ id, sessionId, method = '', params }: Message): void {
      const reply = ({ result, error }: Message): void => deliver({ id, sessionId, result, error });
      const autoAttach = method === 'Target.setAutoAttach';
      if (sessionId) {
        // Only we hold new targets back, or Playwright would let them run before we watch.
        sessions
          .get(sessionId)
          ?.request(method, autoAttach ? { ...params, waitForDebuggerOnStart: false } : params, reply);
      } else if (autoAttach) attach(reply);
      else if (method === 'Browser.setDownloadBehavior') reply({ result: {} });
      else root.request(method, params, reply);
    },
    close: () => transport.onclose?.(),
  };
  events.on(({ type }) => type === 'closed' && setImmediate(() => transport.close()));
  return transport;
}

export async function playwrightPage(parts: Parts): Promise<PlaywrightPage> {
  const { chromium } = await import('playwright-core');
  parts.assertAlive();
  const browser = await chromium.connectOverCDP(bridgeTo(parts), { noDefaults: true });
  const page = browser.contexts()[0]?.pages()[0];
  if (!page) throw new Error('Playwright could not attach to the page');
  // Without a listener Playwright would dismiss dialogs, which are ours to answer.
  return page.on('dialog', ignore);
}

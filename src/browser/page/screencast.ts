import type { EventOf } from '../cdp/connection.ts';
import type { Parts } from './parts.ts';

export async function screencast({ session }: Parts, onFrame: (jpeg: Buffer) => void): Promise<() => void> {
  const stop = session.messages.on(({ method, params }) => {
    if (method !== 'Page.screencastFrame') return;
    const { data, sessionId } = params as unknown as EventOf<'Page.screencastFrame'>;
    void session.attempt('Page.screencastFrameAck', { sessionId });
    onFrame(Buffer.from(data, 'base64'));
  });
  await session.send('Page.startScreencast', { format: 'jpeg', quality: 70, maxWidth: 1280, maxHeight: 1280 });
  return () => {
    stop();
    void session.attempt('Page.stopScreencast');
  };
}

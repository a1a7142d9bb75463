import type { Socket } from 'node:net';
import { tryParseJson } from '../util/json.ts';
import type { ChannelEvent, Reply, Request } from './protocol.ts';

/** What a client sends: a request for the page, or one for the session itself. */
export type SessionCommand = Request | { op: 'watch'; screencast: boolean } | { op: 'close' };
// The keys are fixed, since a session can outlive an upgrade of the package.
export type ClientMessage = { id: number; order: SessionCommand };
export type ServerMessage = { id: number; reply: Reply | { data: object } } | { news: ChannelEvent };

export function sendMessage(socket: Socket, message: ClientMessage | ServerMessage): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Reads JSON Lines. Not with readline, which in newer Node.js also splits at U+2028. */
export function onMessage<Message>(socket: Socket, handle: (message: Message) => void): void {
  let partial = '';
  socket.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) {
      const message = tryParseJson(line);
      if (message && typeof message === 'object') handle(message as Message);
    }
  });
}

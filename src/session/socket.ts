import type { Socket } from 'node:net';
import { tryParseJson } from '../util/json.ts';
import { LineSplitter } from '../util/lines.ts';
import type { ChannelEvent, Reply, Request } from './protocol.ts';

/** What a client sends: a request for the page, or one for the session itself. */
export type SessionCommand = Request | { op: 'watch'; screencast: boolean } | { op: 'close' };
// The keys are fixed, since a session can outlive an upgrade of the package.
export type ClientMessage = { id: number; order: SessionCommand };
export type ServerMessage = { id: number; reply: Reply | { data: object } } | { news: ChannelEvent };

export function sendMessage(socket: Socket, message: ClientMessage | ServerMessage): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Reads JSON Lines. */
export function onMessage<Message>(socket: Socket, handle: (message: Message) => void): void {
  const splitter = new LineSplitter();
  socket.setEncoding('utf8').on('data', (text: string) => {
    for (const line of splitter.push(text)) {
      const message = tryParseJson(line);
      if (message && typeof message === 'object') handle(message as Message);
    }
  });
}

import type { Socket } from 'node:net';
import { tryParseJson } from '../util/json.ts';
import type { News, Reply, Request } from './protocol.ts';

/** What a client sends: a request for the page, or one for the session itself. */
export type Order = Request | { op: 'watch'; pictures: boolean } | { op: 'close' };
export type Up = { id: number; order: Order };
export type Down = { id: number; reply: Reply | { data: object } } | { news: News };

export function sendMessage(socket: Socket, message: Up | Down): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** One JSON value a line. */
export function onMessage<Message>(socket: Socket, handle: (message: Message) => void): void {
  let begun = '';
  socket.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? '';
    for (const line of lines) {
      const message = tryParseJson(line);
      if (message && typeof message === 'object') handle(message as Message);
    }
  });
}

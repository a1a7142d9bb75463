// The socket to the inspector's server, and what has come over it.
import { useEffect, useState } from 'preact/hooks';
import { type Answer, type Down, type PageState, type Row, SOCKET_PATH, surplusOf } from '../../inspector/messages.ts';
import type { Order } from '../../inspector/orders.ts';
import { type Deferred, deferred, Signal } from '../../util/async.ts';
import { messageOf } from '../../util/errors.ts';

const ENDED = 'The inspector has ended. Start it again with: webmcp-proof inspect';

/** A value that views can follow. */
class Cell<T> {
  readonly changed: Signal = new Signal();
  value: T;

  constructor(value: T) {
    this.value = value;
  }

  set(value: T): void {
    this.value = value;
    this.changed.emit();
  }
}

export function useCell<T>(cell: Cell<T>): T {
  const [, setSeen] = useState({ value: cell.value });
  useEffect(() => {
    const look = (): void => setSeen((seen) => (seen.value === cell.value ? seen : { value: cell.value }));
    look();
    return cell.changed.on(look);
  }, [cell]);
  return cell.value;
}

export const page = new Cell<PageState | undefined>(undefined);
export const rows = new Cell<Row[]>([]);
export const picture = new Cell('');
/** Set once the server has gone. */
export const ended = new Cell('');
export const trouble = new Cell('');
export const acceptDialogs = new Cell(false);

const waiting = new Map<number, Deferred<object>>();
const socket = new WebSocket(`ws://${location.host}${SOCKET_PATH}${location.search}`);
let lastId = 0;

function merged(known: Row[], fresh: Row[]): Row[] {
  const byId = new Map([...known, ...fresh].map((row) => [row.id, row]));
  const all = [...byId.values()].sort((a, b) => a.id - b.id);
  const surplus = surplusOf(all);
  return surplus === undefined ? all : all.toSpliced(surplus, 1);
}

socket.addEventListener('message', ({ data }) => {
  const message = JSON.parse(data) as Down;
  if (message.type === 'page') page.set(message.page);
  else if (message.type === 'picture') picture.set(message.jpeg);
  else if (message.type === 'rows') rows.set(merged(message.all ? [] : rows.value, message.rows));
  else {
    const asker = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.answer) asker?.resolve(message.answer);
    else asker?.reject(new Error(message.error));
  }
});
socket.addEventListener('close', () => {
  ended.set(ENDED);
  for (const asker of waiting.values()) asker.reject(new Error(ENDED));
});

export function ask<Op extends Order['op']>(order: Order & { op: Op }): Promise<Answer<Op>> {
  if (socket.readyState !== WebSocket.OPEN) return Promise.reject(new Error(ENDED));
  const answer = deferred<object>();
  waiting.set(++lastId, answer);
  socket.send(JSON.stringify({ id: lastId, order }));
  return answer.promise as Promise<Answer<Op>>;
}

/** Like `ask`, but a failure is shown to the user instead of thrown. */
export function tell<Op extends Order['op']>(order: Order & { op: Op }): Promise<Answer<Op> | undefined> {
  return ask<Op>(order).catch((error: unknown) => {
    if (!ended.value) trouble.set(messageOf(error));
    return undefined;
  });
}

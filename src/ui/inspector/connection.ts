// The socket to the inspector's server, and the state that it feeds.
import { useEffect, useState } from 'preact/hooks';
import {
  indexToEvict,
  type PageState,
  type ResponseOf,
  type Row,
  type ServerMessage,
  SOCKET_PATH,
} from '../../inspector/messages.ts';
import type { InspectorRequest } from '../../inspector/requests.ts';
import { type Deferred, deferred, Signal } from '../../util/async.ts';
import { messageOf } from '../../util/errors.ts';

const ENDED = 'The inspector has stopped. Start it again with: webmcp-proof inspect';

/** An observable value. */
class Store<T> {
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

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState({ value: store.value });
  useEffect(() => {
    const sync = (): void => setSeen((seen) => (seen.value === store.value ? seen : { value: store.value }));
    sync();
    return store.changed.on(sync);
  }, [store]);
  return store.value;
}

export const page = new Store<PageState | undefined>(undefined);
export const rows = new Store<Row[]>([]);
export const screencastFrame = new Store('');
/** Set once the server has gone. */
export const ended = new Store('');
export const errorMessage = new Store('');
export const acceptDialogs = new Store(false);

const pending = new Map<number, Deferred<object>>();
const socket = new WebSocket(`ws://${location.host}${SOCKET_PATH}${location.search}`);
let lastId = 0;

function merged(known: Row[], fresh: Row[]): Row[] {
  const byId = new Map([...known, ...fresh].map((row) => [row.id, row]));
  const all = [...byId.values()].sort((a, b) => a.id - b.id);
  const surplus = indexToEvict(all);
  return surplus === undefined ? all : all.toSpliced(surplus, 1);
}

socket.addEventListener('message', ({ data }) => {
  const message = JSON.parse(data) as ServerMessage;
  if (message.type === 'page') page.set(message.page);
  else if (message.type === 'screencast') screencastFrame.set(message.jpeg);
  else if (message.type === 'rows') rows.set(merged(message.all ? [] : rows.value, message.rows));
  else {
    const response = pending.get(message.id);
    pending.delete(message.id);
    if (message.result) response?.resolve(message.result);
    else response?.reject(new Error(message.error));
  }
});
socket.addEventListener('close', () => {
  ended.set(ENDED);
  for (const response of pending.values()) response.reject(new Error(ENDED));
});

export function send<Op extends InspectorRequest['op']>(
  request: InspectorRequest & { op: Op },
): Promise<ResponseOf<Op>> {
  if (socket.readyState !== WebSocket.OPEN) return Promise.reject(new Error(ENDED));
  const response = deferred<object>();
  pending.set(++lastId, response);
  socket.send(JSON.stringify({ id: lastId, request }));
  return response.promise as Promise<ResponseOf<Op>>;
}

/** Like `send`, but a failure is shown to the user instead of thrown. */
export function sendOrReport<Op extends InspectorRequest['op']>(
  request: InspectorRequest & { op: Op },
): Promise<ResponseOf<Op> | undefined> {
  return send<Op>(request).catch((error: unknown) => {
    if (!ended.value) errorMessage.set(messageOf(error));
    return undefined;
  });
}

// The socket to the inspector's server, and the state that it feeds.
import { useEffect, useState } from 'preact/hooks';
import {
  indexToEvict,
  type PageState,
  type ResponseOf,
  type Row,
  type ServerMessage,
  SOCKET_PATH,
  STOPPED,
} from '../../inspector/messages.ts';
import type { InspectorRequest } from '../../inspector/requests.ts';
import { type Deferred, deferred, Signal } from '../../util/async.ts';
import { messageOf, systemCode } from '../../util/errors.ts';

const ENDED = 'The inspector has stopped. Start it again with: webmcp-proof inspect';
const RECONNECTING = 'The connection to the inspector is lost. Reconnecting…';
const RETRY_MS = 1_000;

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
/** Why nothing can be sent, while that lasts. */
export const disconnected = new Store('');
export const errorMessage = new Store('');
export const acceptDialogs = new Store(false);
/** The log's last row when the user last started a call. */
export const startedAfter = new Store<{ id: number } | undefined>(undefined);

const pending = new Map<number, Deferred<object>>();
let socket = connect();
let lastId = 0;
let lastLoad = 0;

function merged(known: Row[], fresh: Row[]): Row[] {
  const byId = new Map([...known, ...fresh].map((row) => [row.id, row]));
  const all = [...byId.values()].sort((a, b) => a.id - b.id);
  const surplus = indexToEvict(all);
  return surplus === undefined ? all : all.toSpliced(surplus, 1);
}

function onMessage(message: ServerMessage): void {
  if (message.type === 'page') page.set(message.page);
  else if (message.type === 'screencast') screencastFrame.set(message.jpeg);
  else if (message.type === 'rows') rows.set(merged(message.all ? [] : rows.value, message.rows));
  else if (message.type === 'removed') rows.set(rows.value.filter(({ id }) => id !== message.id));
  else {
    const response = pending.get(message.id);
    pending.delete(message.id);
    if (message.result) response?.resolve(message.result);
    else response?.reject(Object.assign(new Error(message.error), { code: message.code }));
  }
}

/** The server sends its whole state to each new socket. A request is never sent again, since it may have run. */
function connect(): WebSocket {
  const opened = new WebSocket(`ws://${location.host}${SOCKET_PATH}${location.search}`);
  opened.addEventListener('open', () => disconnected.set(''));
  opened.addEventListener('message', ({ data }) => onMessage(JSON.parse(data) as ServerMessage));
  opened.addEventListener('close', ({ code }) => {
    disconnected.set(code === STOPPED ? ENDED : RECONNECTING);
    for (const response of pending.values()) response.reject(new Error(disconnected.value));
    pending.clear();
    if (code === STOPPED) return;
    setTimeout(() => {
      socket = connect();
    }, RETRY_MS);
  });
  return opened;
}

export function send<Op extends InspectorRequest['op']>(
  request: InspectorRequest & { op: Op },
): Promise<ResponseOf<Op>> {
  if (socket.readyState !== WebSocket.OPEN) return Promise.reject(new Error(disconnected.value || RECONNECTING));
  const response = deferred<object>();
  pending.set(++lastId, response);
  socket.send(JSON.stringify({ id: lastId, request }));
  return response.promise as Promise<ResponseOf<Op>>;
}

function report(error: unknown): undefined {
  if (!disconnected.value) errorMessage.set(messageOf(error));
}

/** Like `send`, but a failure is shown to the user instead of thrown, until the next request. */
export function sendOrReport<Op extends InspectorRequest['op']>(
  request: InspectorRequest & { op: Op },
): Promise<ResponseOf<Op> | undefined> {
  errorMessage.set('');
  return send<Op>(request).catch(report);
}

/** Starts a call, which the log then brings into view. */
export function startCall(request: InspectorRequest & { op: 'run' | 'again' }): Promise<unknown> {
  startedAfter.set({ id: rows.value.at(-1)?.id ?? 0 });
  return sendOrReport({ ...request, acceptDialogs: acceptDialogs.value });
}

/** Loads a page. While the site is down it tries again, until its error is dismissed or replaced. */
export async function loadPage(request: InspectorRequest & { op: 'goto' | 'reload' }): Promise<boolean> {
  const attempt = ++lastLoad;
  try {
    await send(request);
    errorMessage.set('');
    return true;
  } catch (error) {
    if (systemCode(error) !== 'site_unreachable') return report(error) ?? false;
    const notice = `${messageOf(error)} Trying again…`;
    errorMessage.set(notice);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return attempt === lastLoad && errorMessage.value === notice && loadPage(request);
  }
}

import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { ignore, Signal } from '../../util/async.ts';
import { environmentError, messageOf, usageError } from '../../util/errors.ts';

/** Carries the text of DevTools protocol messages. */
export interface Transport {
  readonly messages: Signal<string>;
  readonly closed: Signal;
  send(text: string): void;
  close(): void;
}

const CONNECT_MS = 15_000;

/** `--remote-debugging-pipe`: each message ends with a zero byte. No port opens that another user could reach. */
export function pipeTransport(output: Writable, input: Readable): Transport {
  const messages = new Signal<string>();
  const closed = new Signal();
  let pieces: Buffer[] = [];
  input.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
      const whole = pieces.length ? Buffer.concat([...pieces, chunk.subarray(0, end)]) : chunk.subarray(start, end);
      pieces = [];
      start = end + 1;
      messages.emit(whole.toString());
    }
    if (start < chunk.length) pieces.push(chunk.subarray(start));
  });
  input.on('error', ignore).on('close', () => closed.emit());
  output.on('error', ignore);
  return { messages, closed, send: (text) => void output.write(`${text}\0`), close: () => void output.destroy() };
}

async function socketAddress(endpoint: URL): Promise<string> {
  if (endpoint.protocol.startsWith('ws')) return endpoint.href;
  const version = new URL(endpoint);
  version.pathname = `${version.pathname.replace(/\/$/, '')}/json/version`;
  const response = await fetch(version, { signal: AbortSignal.timeout(CONNECT_MS) });
  const found = (await response.json().catch(ignore)) as { webSocketDebuggerUrl?: string } | undefined;
  if (!found?.webSocketDebuggerUrl) throw new Error('it answers, but not as a DevTools endpoint');
  return found.webSocketDebuggerUrl;
}

/** A running browser, by its port, its HTTP endpoint or its WebSocket URL. */
export async function socketTransport(given: string): Promise<Transport> {
  const written = /^\d+$/.test(given) ? `http://127.0.0.1:${given}` : given;
  if (!/^(https?|wss?):\/\//.test(written) || !URL.canParse(written)) {
    throw usageError('invalid_url', `--cdp needs a port or a URL like http://127.0.0.1:9222, not "${given}".`);
  }
  const { WebSocket } = await import('ws');
  try {
    const socket = new WebSocket(await socketAddress(new URL(written)), {
      perMessageDeflate: false,
      maxPayload: 256 * 1024 * 1024,
      handshakeTimeout: CONNECT_MS,
    });
    await once(socket, 'open');
    const messages = new Signal<string>();
    const closed = new Signal();
    socket.on('message', (data) => messages.emit(String(data)));
    socket.on('error', ignore).on('close', () => closed.emit());
    return { messages, closed, send: (text) => socket.send(text, ignore), close: () => socket.terminate() };
  } catch (error) {
    throw environmentError(
      'browser_unreachable',
      `Cannot attach to the browser at ${written}: ${messageOf((error as Error).cause ?? error)}. ` +
        'Start it with --remote-debugging-port=PORT and --enable-features=WebMCP.',
    );
  }
}

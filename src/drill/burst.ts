// Sends copies of a page's request from outside the browser, which would queue them on its few connections.
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { OutgoingRequest } from '../browser/types.ts';
import { ignore } from '../core/async.ts';
import { LIMITS } from '../core/limits.ts';
import { isLoopback } from '../core/routes.ts';
import type { Reply } from './wire.ts';

const PER_CONNECTION = /^(:.*|host|connection|content-length|transfer-encoding|accept-encoding)$/i;

async function open(url: string, sockets: Socket[], signal: AbortSignal): Promise<Socket> {
  const { protocol, hostname, port } = new URL(url);
  // Browsers take every name under localhost for loopback; resolvers need not.
  const host = hostname.endsWith('.localhost') ? 'localhost' : hostname.replace(/^\[|\]$/g, '');
  const secure = protocol === 'https:';
  const to = { host, port: Number(port || (secure ? 443 : 80)), noDelay: true };
  // The browser has accepted this server, and a development certificate is often known to it alone.
  const trust = { servername: isIP(host) ? undefined : hostname, rejectUnauthorized: !isLoopback(url) };
  const socket = secure ? connectTls({ ...to, ...trust }) : connect(to);
  sockets.push(socket.on('error', ignore));
  await once(socket, secure ? 'secureConnect' : 'connect', { signal });
  return socket;
}

function send(socket: Socket, { method, url, headers, body }: OutgoingRequest, signal: AbortSignal): Promise<Reply> {
  const { host, pathname, search } = new URL(url);
  const kept = Object.fromEntries(Object.entries(headers).filter(([name]) => !PER_CONNECTION.test(name)));
  return new Promise((resolve, reject) => {
    const options = { method, path: pathname + search, headers: { ...kept, host }, signal };
    httpRequest({ ...options, createConnection: () => socket }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('error', reject);
      response.on('data', (piece: string) => {
        if (text.length < LIMITS.outputBytes) text += piece;
      });
      response.on('end', () => resolve({ status: response.statusCode ?? 0, text }));
    })
      .on('error', reject)
      .end(body);
  });
}

/**
 * Opens a connection for each copy, and only then writes all of them in one go, before any reply is read. Throws if
 * a connection cannot be opened; a copy without a reply is undefined.
 */
export async function burst(
  request: OutgoingRequest,
  copies: number,
  timeoutMs: number,
): Promise<(Reply | undefined)[]> {
  const sockets: Socket[] = [];
  const deadline = (): AbortSignal => AbortSignal.timeout(timeoutMs);
  try {
    await Promise.all(Array.from({ length: copies }, () => open(request.url, sockets, deadline())));
    return await Promise.all(sockets.map((socket) => send(socket, request, deadline()).catch(ignore)));
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}

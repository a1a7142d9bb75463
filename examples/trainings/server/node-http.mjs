import { Readable } from 'node:stream';

/**
 * Lets node:http serve a Fetch-style handler.
 * @param {(request: Request) => Promise<Response>} handler
 * @returns {import('node:http').RequestListener}
 */
export function toNodeListener(handler) {
  return async (incoming, outgoing) => {
    try {
      const { method = 'GET', url, headersDistinct } = incoming;
      const headers = new Headers();
      for (const [name, values = []] of Object.entries(headersDistinct)) {
        for (const value of values) headers.append(name, value);
      }
      const body = method === 'GET' || method === 'HEAD' ? undefined : Readable.toWeb(incoming);
      const init = /** @type {RequestInit} */ ({ method, headers, body, duplex: 'half' });
      const response = await handler(new Request(`http://127.0.0.1${url}`, init));
      const content = Buffer.from(await response.arrayBuffer());
      outgoing.writeHead(response.status, { 'cache-control': 'no-store', ...Object.fromEntries(response.headers) });
      outgoing.end(content);
    } catch (error) {
      console.error(error);
      outgoing.writeHead(500, { 'content-type': 'application/json' }).end('{"reason":"server_error"}');
    }
  };
}

import { once } from 'node:events';
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, extname, join } from 'node:path';
import { lookup } from 'mrmime';
import { isLoopback } from '../model/routes.ts';

export interface StaticServer {
  url: string;
  close(): void;
}

/** A bundler's output: one HTML file that loads a module. Its router answers every path, as under `vite preview`. */
function isSinglePageApp(root: string): boolean {
  const pages = readdirSync(root).filter((name) => /\.html?$/.test(name));
  if (pages.join() !== 'index.html') return false;
  return /<script(?=[^>]*\bsrc=)[^>]*\b(type="?module|defer)/.test(readFileSync(join(root, 'index.html'), 'utf8'));
}

function respond(root: string, home: string, request: IncomingMessage, response: ServerResponse): void {
  const refuse = (status: number): void =>
    void response.writeHead(status, { 'content-type': 'text/plain' }).end(`${status}`);
  const url = new URL(request.url ?? '/', `http://${request.headers.host}`);
  // Prevents DNS rebinding.
  if (!isLoopback(url.href)) return refuse(403);
  if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(405);
  const parts = decodeURIComponent(url.pathname).split(/[\\/]/);
  // Rejects both `..` and dotfiles such as .env.
  if (parts.some((part) => part.startsWith('.') && part !== '.well-known')) return refuse(404);

  let file = url.pathname === '/' ? join(root, home) : join(root, ...parts);
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
    if (!url.pathname.endsWith('/')) {
      return void response.writeHead(301, { location: `${url.origin}${url.pathname}/${url.search}` }).end();
    }
    file = join(file, 'index.html');
  }
  const isRoute = request.headers['sec-fetch-mode'] === 'navigate' && !extname(file);
  if (isRoute && !existsSync(file) && isSinglePageApp(root)) file = join(root, 'index.html');
  if (!existsSync(file)) return refuse(404);
  const type = lookup(file) ?? 'application/octet-stream';
  response.writeHead(200, { 'content-type': type.startsWith('text/') ? `${type}; charset=utf-8` : type });
  createReadStream(file)
    .on('error', () => response.destroy())
    .pipe(response);
}

/** Serves a folder, or a file with its folder, on loopback. */
export async function serveStatic(path: string): Promise<StaticServer> {
  const isFolder = statSync(path).isDirectory();
  const root = isFolder ? path : dirname(path);
  const home = isFolder || existsSync(join(root, 'index.html')) ? 'index.html' : basename(path);
  const server = createServer((request, response) => {
    try {
      respond(root, home, request, response);
    } catch {
      response.writeHead(400).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}/${isFolder ? '' : encodeURIComponent(basename(path))}`,
    close: () => server.close().closeAllConnections(),
  };
}

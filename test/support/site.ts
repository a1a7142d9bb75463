import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { onTestFinished } from 'vitest';

export interface Hit {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingMessage['headers'];
  body: string;
}
type Route = string | object | ((hit: Hit, response: ServerResponse) => unknown);

/**
 * A page whose script can say `tool(name, execute, rest)`. `rest` may hold `signal`, and overrides the description
 * and the schema, which takes any object.
 */
export function html(script: string, body = '') {
  return `<!doctype html><meta charset="utf-8"><title>Test page</title>${body}
<script>
const tool = (name, execute, { signal, ...rest } = {}) => document.modelContext.registerTool(
  { name, description: 'The tool ' + name, inputSchema: { type: 'object' }, execute, ...rest }, { signal });
${script}
</script>`;
}

/**
 * A site on loopback, closed after the test. Keys are `/path` or `METHOD /path`. A string is served as HTML (or as a
 * script, for .js), an object as JSON; a function returns either, or returns nothing and answers by itself.
 */
export async function site(routes: Record<string, Route>) {
  const hits: Hit[] = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'http://site');
    const pieces = await request.toArray().catch(() => []);
    const hit = {
      method: request.method,
      path,
      query,
      headers: request.headers,
      body: Buffer.concat(pieces).toString(),
    };
    if (path !== '/favicon.ico') hits.push(hit);
    const route = routes[`${hit.method} ${path}`] ?? routes[path];
    if (route === undefined) return void response.writeHead(404).end('Not found');
    const answer = typeof route === 'function' ? await route(hit, response) : route;
    if (answer === undefined || answer === response) return;
    const type =
      typeof answer !== 'string' ? 'application/json' : path.endsWith('.js') ? 'text/javascript' : 'text/html';
    if (!response.hasHeader('content-type')) response.setHeader('content-type', `${type}; charset=utf-8`);
    response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return {
    server,
    port,
    /** With a closing slash. */
    url: `http://127.0.0.1:${port}/`,
    /** The same server as another site, and still a secure context. */
    crossSiteUrl: `http://localhost:${port}/`,
    /** Routes can be changed while the site runs. */
    routes,
    hits,
    writes: () => hits.filter(({ method }) => !['GET', 'HEAD', 'OPTIONS'].includes(method)),
  };
}

import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves a page whose tool `add` answers at once. `/?tools=N` adds that many more. */
export async function servePage() {
  const server = createServer((request, response) => {
    const more = Number(new URL(request.url, 'http://page').searchParams.get('tools'));
    response.setHeader('content-type', 'text/html').end(`<!doctype html><title>Bench</title><script>
      const inputSchema = { type: 'object', properties: { a: { type: 'number' }, b: { type: 'number' } }, required: ['a', 'b'] };
      for (let n = 0; n <= ${more}; n++) {
        document.modelContext.registerTool({ name: 'add' + (n || ''), description: 'Adds', inputSchema, execute: ({ a, b }) => ({ sum: a + b }) });
      }
    </script>`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, stop: () => server.close().closeAllConnections() };
}

export const callLines = (count) =>
  Array.from({ length: count }, (_, a) => `${JSON.stringify({ tool: 'add', params: { a, b: 1 } })}\n`).join('');

// A check of a page with ten tools, against one one-shot invoke on the same page.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** Seven tools read from the server and three write to it. Each takes a text and a number, and checks them. */
const page = (polls) => `<!doctype html><meta charset="utf-8"><title>Ten tools</title><script>
const names = 'orders products reviews stores offers invoices returns wishes notes alerts'.split(' ');
for (const [at, name] of names.entries()) {
  const reads = at < 7;
  document.modelContext.registerTool({
    name: (reads ? 'find_' : 'add_') + name,
    description: (reads ? 'Finds ' : 'Adds to the ') + name + ' of the account.',
    annotations: { readOnlyHint: reads },
    inputSchema: {
      type: 'object',
      properties: {
        words: { type: 'string', maxLength: 80, description: 'Some words' },
        count: { type: 'integer', minimum: 1, maximum: 20, description: 'How many' },
      },
      required: ['words'],
    },
    async execute({ words, count = 1 }) {
      const fine = typeof words === 'string' && words.length <= 80 && Number.isInteger(count) && count >= 1 && count <= 20;
      if (!fine) return { isError: true, message: 'The input breaks the schema.' };
      const query = new URLSearchParams({ words, count });
      return (await fetch('/api/' + name + '?' + query, { method: reads ? 'GET' : 'POST' })).json();
    },
  });
}
${polls ? "setInterval(() => fetch('/api/news'), 500);" : ''}
</script>`;

export default async function bench({ compare, cli, tempDir }) {
  const server = createServer(({ url }, response) => {
    const isApi = url.startsWith('/api/');
    response.setHeader('content-type', isApi ? 'application/json' : 'text/html');
    response.end(isApi ? '{"items":[]}' : page(url === '/polling'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const options = { cwd: tempDir(), expect: 0 };
  try {
    for (const [path, name] of [
      ['/', '`check` of a ten-tool page'],
      ['/polling', '`check` of a ten-tool page that polls'],
    ]) {
      const url = `http://127.0.0.1:${server.address().port}${path}`;
      const row = {
        name,
        ours: () => cli(['check', url, '--fail-on', 'warning'], options),
        peer: {
          name: 'one one-shot `invoke`',
          run: () => cli(['invoke', url, 'find_orders', '--params', '{"words":"a"}'], options),
        },
        atMost: 10,
      };
      await compare({ table: 'features', rounds: 3, rows: [row] });
    }
  } finally {
    server.close().closeAllConnections();
  }
}

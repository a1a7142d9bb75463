// Crawling and checking a whole site: against one one-shot invoke, and at ten times the size.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

/** Page `at` has three tools of its own: a search, a read that needs an id from it, and a write. It links to four others. */
const page = (at, count) => `<!doctype html><meta charset="utf-8"><title>Section ${at}</title>
${[1, 2, 3, 4].map((step) => `<a href="/section-${Math.min(count - 1, 4 * at + step)}">Next</a>`).join('')}
<script>
const register = (name, description, reads, properties, request) => document.modelContext.registerTool({
  name: name + '_${at}',
  description: description + ' of section ${at}.',
  annotations: { readOnlyHint: reads },
  inputSchema: { type: 'object', properties, required: Object.keys(properties) },
  async execute(input) {
    const fine = Object.keys(properties).every((key) => typeof input[key] === 'string' && input[key].length <= 80);
    const response = fine && await fetch(...request(input));
    return response.ok ? response.json() : { isError: true, message: 'No such item, or bad input.' };
  },
});
const text = (description) => ({ type: 'string', maxLength: 80, description });
register('find_items', 'Searches the items', true, { words: text('Some words') }, (input) => ['/api/items?' + new URLSearchParams(input)]);
register('get_item', 'Gives the stock of one item', true, { itemId: text('The item') }, ({ itemId }) => ['/api/item?id=' + encodeURIComponent(itemId)]);
register('add_note', 'Adds a note to the log', false, { note: text('The note') }, ({ note }) => ['/api/notes', { method: 'POST', body: note }]);
</script>`;

async function serve(count) {
  const server = createServer(({ url }, response) => {
    const section = url === '/' ? '0' : /^\/section-(\d+)$/.exec(url)?.[1];
    if (section) return response.setHeader('content-type', 'text/html').end(page(Number(section), count));
    if (url.startsWith('/api/items?')) return response.end('{"items":[{"id":"K-93"}]}');
    return url === '/api/item?id=K-93' ? response.end('{"stock":4}') : response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, stop: () => server.close().closeAllConnections() };
}

export default async function bench({ compare, cli, tempDir, isNamed, notMeasured }) {
  const [small, large] = [await serve(20), await serve(200)];
  const cwd = tempDir();
  const file = join(cwd, 'peak');
  const env = {
    NODE_OPTIONS: `--import=${new URL('../support/peak-memory.mjs', import.meta.url)}`,
    PEAK_MEMORY_FILE: file,
  };
  const crawl = async ({ url }, pages) => {
    const { stdout } = await cli(['check', url, '--crawl', '--json'], { cwd, env, expect: 0 });
    const { exercised } = JSON.parse(stdout).data.summary;
    if (exercised !== 3 * pages) throw new Error(`${exercised} of ${3 * pages} tools were exercised`);
  };
  const invoke = () => cli(['invoke', small.url, 'find_items_0', '--params', '{"words":"a"}'], { cwd, expect: 0 });
  const usual = () => crawl(small, 20);
  const peakMb = () => Math.max(...readFileSync(file, 'utf8').split('\n').map(Number));
  writeFileSync(file, '');
  try {
    const rows = [
      {
        name: '`check --crawl` of 20 pages with 60 tools',
        ours: usual,
        peer: { name: 'one one-shot `invoke`', run: invoke },
        atMost: 60,
      },
      {
        name: '`check --crawl` of 200 pages with 600 tools',
        ours: () => crawl(large, 200),
        peer: { name: '20 pages', run: usual },
        atMost: 12,
        peakMb,
      },
    ];
    // The large site takes ten times as long as the small one, which is too long for every run.
    await compare({ table: 'scale', rounds: 1, rows: isNamed ? rows : rows.slice(0, 1) });
    if (!isNamed) notMeasured('scale', rows[1].name, 'run `node bench/run.mjs crawl`');
  } finally {
    small.stop();
    large.stop();
  }
}

// Evals against webmcp-evals, whose command line is in WEBMCP_EVALS; it must launch WEBMCP_PROOF_BROWSER.
// Without that variable, the comparison is with the time that the model's replies take one after another.
import { exec } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';

const REPLY_MS = 200;
const TOOL = {
  name: 'get_delivery_window',
  description: 'How many working days an order takes',
  inputSchema: { type: 'object', properties: { order: { type: 'integer' } }, required: ['order'] },
};
const PAGE = `<!doctype html><title>Shop</title><h1>Shop</h1><script>
document.modelContext.registerTool({ ...${JSON.stringify(TOOL)}, execute: ({ order }) => ({ order, days: 3 }) });
</script>`;

const casesOf = (count) =>
  Array.from({ length: count }, (_, order) => ({
    name: `order ${order}`,
    messages: [{ role: 'user', type: 'message', content: `When does order ${order} arrive?` }],
    expectedCall: [{ functionName: TOOL.name, arguments: { order }, mockOutput: { order, days: 3 } }],
  }));

/** Serves the page, and a model that calls the tool and then answers. `seen` shows that a side did all its work. */
async function serve(seen) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') {
      if (request.url === '/') seen.pages++;
      return response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
    }
    const { model, messages } = await json(request);
    const { role, content } = messages.at(-1);
    const call = { name: TOOL.name, arguments: `{"order":${/\d+/.exec(JSON.stringify(content))}}` };
    const message =
      role === 'tool' ? { content: 'In 3 days.' } : { tool_calls: [{ id: 'call', type: 'function', function: call }] };
    if (role === 'tool' && content.includes('"days":3')) seen.trials++;
    if (model === 'slow') await pause(REPLY_MS);
    const finish_reason = role === 'tool' ? 'stop' : 'tool_calls';
    const choices = [{ index: 0, finish_reason, message: { role: 'assistant', ...message } }];
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ choices }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

export default async function evals({ compare, cli, tempDir, notMeasured }) {
  const seen = { trials: 0, pages: 0 };
  const server = await serve(seen);
  const url = `http://127.0.0.1:${server.address().port}/`;
  const cwd = await tempDir();
  const env = { OPENAI_BASE_URL: `${url}v1`, OPENAI_API_KEY: 'none' };
  const files = { 'schema.json': { tools: [TOOL] }, '10.json': casesOf(10), '50.json': casesOf(50) };
  for (const [name, value] of Object.entries(files)) writeFileSync(join(cwd, name), JSON.stringify(value));

  // webmcp-evals exits 0 whatever happened, so the server counts for both sides.
  const counted = (what, count, run) => async () => {
    seen[what] = 0;
    await run();
    if (seen[what] !== count) throw new Error(`The server saw ${seen[what]} ${what}, not ${count}.`);
  };
  let mostMb = 0;
  writeFileSync(
    join(cwd, 'peak.cjs'),
    "process.on('exit', () => console.error('kB', process.resourceUsage().maxRSS));",
  );
  const ours = (line) => async () => {
    const { stderr } = await cli(line.split(' '), { cwd, env: { ...env, NODE_OPTIONS: '--require ./peak.cjs' } });
    mostMb = Math.max(mostMb, /^kB (\d+)/m.exec(stderr)[1] / 1024);
  };
  const { WEBMCP_EVALS } = process.env;
  const theirs = (line) => () => promisify(exec)(`${WEBMCP_EVALS} ${line}`, { cwd, env: { ...process.env, ...env } });

  try {
    // webmcp-evals takes a minute a round, nearly all of it fixed waits, so one round is enough.
    const rounds = WEBMCP_EVALS ? 1 : 3;
    for (const [mode, where, ofPeer, ofReplies] of [
      ['local', '-t schema.json', 0.2, 0.2],
      ['browser', `-u ${url}`, 0.125, 0.35],
    ]) {
      const line = `${mode} ${where} -e 10.json -m openai:slow -r 5`;
      const against = WEBMCP_EVALS
        ? { peer: { name: `webmcp-evals \`${mode}\``, run: counted('trials', 50, theirs(line)) }, atMost: ofPeer }
        : { peer: { name: "the model's 100 replies, one after another", ms: 100 * REPLY_MS }, atMost: ofReplies };
      const row = { name: `10 eval cases × 5 runs, ${mode} mode`, ours: counted('trials', 50, ours(`eval ${line}`)) };
      await compare({ table: 'peers', rounds, rows: [{ ...row, ...against }] });
    }
    const name = '50 eval cases replayed without a model';
    if (WEBMCP_EVALS) {
      const peer = { name: 'webmcp-evals `smoke`', run: counted('pages', 50, theirs(`smoke -u ${url} -e 50.json`)) };
      const row = { name, ours: counted('pages', 50, ours(`test 50.json --url ${url}`)), peer, atMost: 0.1 };
      await compare({ table: 'peers', rounds, rows: [row] });
    } else notMeasured('peers', name, '`WEBMCP_EVALS` is not set');
    const many = (runs) =>
      counted('trials', 50 * runs, ours(`eval local -t schema.json -e 50.json -m openai:quick -r ${runs}`));
    const peer = { name: '500', run: many(10) };
    const row = { name: '5,000 trials in local mode', ours: many(100), peer, atMost: 12, peakMb: () => mostMb };
    await compare({ table: 'scale', rounds: 1, rows: [row] });
  } finally {
    server.close().closeAllConnections();
  }
}

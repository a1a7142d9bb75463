// What an installed package must do with nothing but its own dependencies. `cli` is the path of its command.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { lstatSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { EXAMPLE, runProgram } from './run.mjs';

const MOST_MB = 25;

/** As `du` counts it, in whole blocks. */
export function checkSize(dir) {
  const folder = join(dir, 'node_modules');
  const sizes = readdirSync(folder, { recursive: true }).map((name) => lstatSync(join(folder, name)).size);
  const mb = sizes.reduce((sum, size) => sum + Math.ceil(size / 4096) * 4096, 0) / 1e6;
  assert.ok(mb <= MOST_MB, `The installed package takes ${mb.toFixed(1)} MB, more than ${MOST_MB} MB.`);
  return mb;
}

/** The official client drives the example, whose suite also clicks and so needs Playwright's selectors. */
export async function checkMcp(cli) {
  const { DATABASE_URL, PORT, WEBMCP_PROOF_RUN_DIR, ...env } = process.env;
  const client = new Client({ name: 'check-package', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [cli, 'mcp'], cwd: EXAMPLE, env }));
  const call = async (name, input = {}) => {
    const { structuredContent, content } = await client.callTool({ name, arguments: input }, { timeout: 300_000 });
    assert.ok(structuredContent?.success, content[0].text);
    return structuredContent.data;
  };
  try {
    await call('open_page');
    const { effects } = await call('call_tool', { name: 'book_seat', input: { trainingId: 'T1' } });
    assert.equal(effects.filter(({ write }) => write).length, 1);
    await call('close_page');
    assert.ok((await call('check')).summary.calls > 0);
    assert.ok((await call('run_tests')).summary.passed > 0);
  } finally {
    await client.close();
  }
}

/** Each provider's client is built into the package. It works if its request arrives, though the answer is a 401. */
export async function checkProviders(cli, dir) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(401, { 'content-type': 'application/json' }).end('{"error":{"message":"No key"}}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const tools = { tools: [{ name: 'days', description: 'Days to delivery', inputSchema: { type: 'object' } }] };
  const messages = [{ role: 'user', type: 'message', content: 'How long?' }];
  writeFileSync(join(dir, 'tools.json'), JSON.stringify(tools));
  writeFileSync(join(dir, 'evals.json'), JSON.stringify([{ messages, expectedCall: [{ functionName: 'days' }] }]));
  const env = { OPENAI_API_KEY: 'none', ANTHROPIC_API_KEY: 'none', GEMINI_API_KEY: 'none', WEBMCP_PROOF_RUN_DIR: '' };
  try {
    for (const provider of ['openai', 'openai-compatible', 'anthropic', 'google']) {
      const url = `http://127.0.0.1:${server.address().port}/${provider}/`;
      const args = [cli, 'eval', 'evals.json', '--tools', 'tools.json', '--model', `${provider}:m`, '--base-url', url];
      // So long a timeout needs the inlined undici.
      if (provider === 'openai') args.push('--reply-timeout', '400000');
      const { stdout, stderr } = await runProgram(process.execPath, args, { cwd: dir, env, expect: 3 });
      assert.ok(
        asked.some((path) => path.startsWith(`/${provider}/`)),
        stdout + stderr,
      );
    }
  } finally {
    server.close().closeAllConnections();
  }
}

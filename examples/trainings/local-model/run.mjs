// Serves a small open model with llama.cpp and lets it drive the example site. Arguments go on to `eval`.
// GGUF=FILE takes a model of your own, EVALS=FILE other cases, and THREADS=N sets llama.cpp's threads.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, join, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { modelFile } from './download.mjs';

const REPOSITORY = 'HuggingFaceTB/SmolLM2-360M-Instruct';
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const [site, cache] = [here('..'), here('../.cache')];
const { GGUF, EVALS, THREADS } = process.env;

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function serve(file) {
  const [port, log] = [await freePort(), join(cache, 'llama-server.log')];
  const args = ['--model', file, '--host', '127.0.0.1', '--port', String(port), '--jinja'];
  args.push('--parallel', '1', '--ctx-size', '8192');
  if (!GGUF) args.push('--chat-template-file', here('tools.jinja'));
  if (THREADS) args.push('--threads', THREADS);
  const output = openSync(log, 'w');
  const server = spawn('llama-server', args, { stdio: ['ignore', output, output] });
  process.on('exit', () => server.kill());
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || server.signalCode) throw new Error(`llama-server ended early. See ${log}.`);
    await pause(200);
  }
  return `${url}/v1`;
}

try {
  if (spawnSync('llama-server', ['--version']).error) {
    throw new Error('llama-server is not on PATH. Install llama.cpp, for example from conda-forge or Homebrew.');
  }
  mkdirSync(cache, { recursive: true });
  const file = GGUF ? resolve(GGUF) : await modelFile(REPOSITORY, cache);
  const evals = EVALS ? resolve(EVALS) : 'evals/trainings.evals.yaml';
  const args = ['eval', evals, '--model', `openai-compatible:${basename(file, '.gguf')}`];
  args.push('--base-url', await serve(file), '--runs', '5', '--concurrency', '1', '--max-steps', '4');
  args.push('--max-reply-tokens', '200', '--reply-timeout', '900000', '--trial-timeout', '1800000');
  const run = spawn(process.execPath, [here('../../../dist/cli.js'), ...args, ...process.argv.slice(2)], {
    cwd: site,
    stdio: 'inherit',
  });
  // Ctrl-C reaches `eval` by itself, and that needs a moment to keep its results.
  process.on('SIGINT', () => {}).on('SIGTERM', () => run.kill());
  process.exit((await once(run, 'exit'))[0] ?? 3);
} catch (error) {
  console.error(error.message);
  process.exit(3);
}

// Ten times the usual size: time may grow twelvefold, and our own processes stay under 400 MB.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { callLines, servePage } from '../support/page.mjs';

const ADD = { call: 'add', input: { a: 1, b: 2 }, expect: { output: { sum: 3 } } };

export default async function ({ compare, cli, tempDir }) {
  const { url, stop } = await servePage();
  const cwd = tempDir();
  const file = join(cwd, 'peak');
  const env = {
    NODE_OPTIONS: `--import=${new URL('../support/peak-memory.mjs', import.meta.url)}`,
    PEAK_MEMORY_FILE: file,
  };

  const tenfold = async (what, usual, run) => {
    writeFileSync(file, '');
    const name = `${(usual * 10).toLocaleString('en-US')} ${what}`;
    const peer = { name: usual.toLocaleString('en-US'), run: () => run(usual) };
    const peakMb = () => Math.max(...readFileSync(file, 'utf8').split('\n').map(Number));
    const row = { name, ours: () => run(usual * 10), peer, atMost: 12, peakMb };
    await compare({ table: 'scale', rounds: 1, rows: [row] });
  };

  await tenfold('tests', 50, (count) => {
    const tests = Array.from({ length: count }, (_, at) => ({ name: `test ${at}`, steps: [ADD] }));
    writeFileSync(join(cwd, 'many.webmcp.json'), JSON.stringify({ url, tests }));
    return cli(['test', '--workers', '2'], { cwd, env });
  });
  await tenfold('tools listed', 50, (count) => cli(['list', `${url}?tools=${count - 1}`], { env }));
  await tenfold('calls in one session', 1_000, async (count) => {
    await cli(['open', url], { env });
    await cli(['batch'], { input: callLines(count), env }).finally(() => cli(['close']));
  });
  stop();
}

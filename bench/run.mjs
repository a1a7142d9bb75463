// Times our commands against their peers, in turns and on one browser binary. `node bench/run.mjs calls` runs one file.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCli, startExample } from '../scripts/support/run.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'wp-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const tempDir = () => mkdtempSync(join(scratch, 'case-'));
process.env.WEBMCP_PROOF_HOME = tempDir();

// With this variable, Node.js 20 reads every certificate at each start. Only installing a peer needs them.
const installEnv = { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
delete process.env.NODE_EXTRA_CA_CERTS;

const { browser } = JSON.parse((await runCli(['--json', 'doctor'], { cwd: scratch })).stdout).data;
process.env.WEBMCP_PROOF_BROWSER = browser.executablePath;

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const time = (ms) => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);
let missed = 0;

function row(name, ours, peer, ratio, target, holds) {
  if (holds === false) missed++;
  console.log(`| ${[name, ours, peer, ratio, target + (holds === false ? ' **missed**' : '')].join(' | ')} |`);
}

/** A function may return the milliseconds that count, to leave its own set-up out. */
async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  return result?.timedMs ?? performance.now() - startedAt;
}

async function compare({ name, ours, peer, atMost, rounds = 5 }) {
  const [mine, theirs] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const turns = [async () => mine.push(await timed(ours)), async () => theirs.push(await timed(peer.run))];
    for (const turn of round % 2 ? turns.reverse() : turns) await turn();
  }
  const ratio = median(mine) / median(theirs);
  const target = atMost === undefined ? 'none' : `${Number(atMost.toFixed(3))}×`;
  const other = `${peer.name}: ${time(median(theirs))}`;
  row(name, time(median(mine)), other, `${ratio.toFixed(2)}×`, target, atMost === undefined || ratio <= atMost);
}

const tools = {
  compare,
  tempDir,
  installEnv,
  startExample,
  cli: (args, options) => runCli(args, { cwd: scratch, ...options }),
  memory: (name, mb, atMost) => row(name, `${mb.toFixed(0)} MB`, '', '', `${atMost} MB`, mb <= atMost),
  notMeasured: (name, reason) => row(name, 'not measured', reason, '', ''),
};

const cases = readdirSync(new URL('cases', import.meta.url)).map((file) => file.replace(/\.mjs$/, ''));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !cases.includes(name));
if (unknown) {
  console.error(`✗ There is no case "${unknown}". The cases are ${cases.join(', ')}.`);
  process.exit(2);
}

console.log(`${browser.name} ${browser.version}, Node ${process.versions.node}, ${availableParallelism()} cores\n`);
console.log('| Work | Ours | Compared with | Ratio | At most |\n|---|---|---|---|---|');
for (const name of asked.length ? asked : cases) {
  try {
    await (await import(`./cases/${name}.mjs`)).default(tools);
  } catch (error) {
    missed++;
    console.error(`✗ ${name}: ${error.message}`);
  }
}
process.exit(missed ? 1 : 0);

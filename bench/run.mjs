// Times our commands against their peers, in turns and on one browser binary.
// Usage: node bench/run.mjs [--runs N] [CASE...]
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runCli, startExample } from '../scripts/support/run.mjs';
import { missesALimit, rowText, tablesText } from './support/results.mjs';

const MAX_MB = 400;
const cases = readdirSync(new URL('cases', import.meta.url)).map((file) => file.replace(/\.mjs$/, ''));

function readArguments() {
  try {
    const options = { runs: { type: 'string', default: '1' } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !cases.includes(name));
    if (unknown) throw new Error(`There is no case "${unknown}". The cases are ${cases.join(', ')}.`);
    if (!/^[1-9]\d*$/.test(values.runs)) throw new Error(`--runs takes a whole number from 1, not "${values.runs}".`);
    return { runs: Number(values.runs), named: positionals };
  } catch (error) {
    console.error(`✗ ${error.message}\nUsage: node bench/run.mjs [--runs N] [CASE...]`);
    process.exit(2);
  }
}
const { runs, named } = readArguments();

const scratch = mkdtempSync(join(tmpdir(), 'wp-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const tempDir = () => mkdtempSync(join(scratch, 'case-'));
process.env.WEBMCP_PROOF_HOME = tempDir();

// With this variable, Node.js 20 reads every certificate at each start. Only installing a peer needs them.
const installEnv = { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
delete process.env.NODE_EXTRA_CA_CERTS;

const { browser } = JSON.parse((await runCli(['--json', 'doctor'], { cwd: scratch })).stdout).data;
process.env.WEBMCP_PROOF_BROWSER = browser.executablePath;

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const results = [];
let failed = false;

function record(result) {
  results.push(result);
  console.error(rowText([result]));
}

/** A function may return the milliseconds that count, to leave its own set-up out. */
async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  return result?.timedMs ?? performance.now() - startedAt;
}

/**
 * Times both sides of every row in turns. A side that several rows share runs once a round.
 * A peer has `run`, or a known time in `ms`. `peakMb` is read after the last round.
 */
async function compare({ table, rounds, rows }) {
  const sides = [...new Set(rows.flatMap(({ ours, peer }) => [ours, peer.run ?? []].flat()))];
  const samples = new Map(sides.map((side) => [side, []]));
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? sides.toReversed() : sides) samples.get(side).push(await timed(side));
  }
  for (const { name, ours, peer, atMost, peakMb } of rows) {
    const [oursMs, peerMs] = [median(samples.get(ours)), peer.ms ?? median(samples.get(peer.run))];
    const memory = peakMb && { peakMb: peakMb(), maxMb: MAX_MB };
    record({ table, name, oursMs, peerName: peer.name, peerMs, atMost, ...memory });
  }
}

const tools = {
  compare,
  tempDir,
  installEnv,
  startExample,
  cli: (args, options) => runCli(args, { cwd: scratch, ...options }),
  notMeasured: (table, name, reason) => record({ table, name, reason }),
};

function finish(exitCode) {
  console.log(`\n${browser.name} ${browser.version}, Node ${process.versions.node}, ${availableParallelism()} cores\n`);
  console.log(tablesText(results));
  process.exit(exitCode);
}
process.on('SIGINT', () => finish(130));

for (let run = 1; run <= runs; run++) {
  for (const name of named.length ? named : cases) {
    console.error(`Run ${run} of ${runs}, at ${process.uptime().toFixed(0)} s: ${name}`);
    try {
      await (await import(`./cases/${name}.mjs`)).default({ ...tools, isNamed: named.includes(name) });
    } catch (error) {
      failed = true;
      console.error(`✗ ${name}: ${error.message}`);
    }
  }
}
finish(failed || results.some(missesALimit) ? 1 : 0);

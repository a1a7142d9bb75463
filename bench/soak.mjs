// Runs the example's suite many times beside two busy processes, to find tests that depend on speed.
// Usage: node bench/soak.mjs [TIMES]
import { spawn } from 'node:child_process';
import { EXAMPLE, runCli } from '../scripts/support/run.mjs';

const [times = '200'] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(times)) {
  console.error(`✗ Give the number of runs, such as 200, not "${times}".`);
  process.exit(2);
}

// Each ends by itself once this process is gone, however that ended.
const BUSY = `for (;;) { for (const end = Date.now() + 200; Date.now() < end; ); process.kill(${process.pid}, 0); }`;
for (let count = 0; count < 2; count++) spawn(process.execPath, ['-e', BUSY], { stdio: 'ignore' }).unref();

let failures = 0;
for (let run = 1; run <= Number(times); run++) {
  const startedAt = performance.now();
  try {
    await runCli(['test', '--fail-on-skip'], { cwd: EXAMPLE });
    console.log(`✓ Run ${run} of ${times}, ${((performance.now() - startedAt) / 1000).toFixed(1)} s`);
  } catch (error) {
    failures++;
    console.log(`✗ Run ${run} of ${times}: ${error.message}`);
  }
}
console.log(`${times - failures} of ${times} runs passed.`);
process.exit(failures ? 1 : 0);

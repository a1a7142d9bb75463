// A tour of the example site. Each part checks that its commands end as it says they will.
import colors from 'picocolors';
import { EXAMPLE, runCli, startExample } from './support/run.mjs';

const PARTS = ['suite', 'drill', 'routine'];
const asked = process.argv.slice(2);
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word}'`);

const stage = {
  startExample,
  say: (text) => console.log(`\n${colors.bold(text)}`),
  cli(args, { quiet = false, cwd = EXAMPLE, env, ...options } = {}) {
    if (!quiet) console.log(colors.dim(`\n$ webmcp-proof ${args.map(quoted).join(' ')}\n`));
    const colored = !quiet && process.stdout.isTTY ? { FORCE_COLOR: '1' } : {};
    return runCli(args, { ...options, cwd, env: { ...colored, ...env }, echo: !quiet });
  },
};

try {
  const unknown = asked.find((name) => !PARTS.includes(name));
  if (unknown) throw new Error(`The demo has no part "${unknown}". Its parts are ${PARTS.join(', ')}.`);
  for (const part of asked.length ? asked : PARTS) await (await import(`./demo/${part}.mjs`)).default(stage);
  stage.say('Every failure above was meant. Next, try your own page: node dist/cli.js check URL');
  process.exit(0);
} catch (error) {
  console.error(`✗ ${error.message}`);
  process.exit(1);
}

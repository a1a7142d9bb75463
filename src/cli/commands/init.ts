import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { addProbingFlags, type ProbingFlags } from '../probing-flags.ts';

async function init(context: Context, [url]: [string | undefined], flags: ProbingFlags): Promise<Outcome> {
  const [settings, { initProject, initText }] = await Promise.all([context.settings(), import('../../api/init.ts')]);
  const { allTools, allowLoadWrites, wait: waitMs } = flags;
  const data = await context.withHarness(settings, (harness) =>
    initProject(harness, url, { allTools, allowLoadWrites, waitMs }),
  );
  return { data, text: () => initText(data, context.style) };
}

export const define: Define = (program, act) => {
  const command = program
    .command('init')
    .summary('write a config, a contract, tests, evals, drills and a CI workflow for a page')
    .description("Call a page's tools with writes blocked, and write the files that test them. Nothing is overwritten.")
    .argument('[url]', "the page (default: the config's base URL)");
  addProbingFlags(command)
    .addHelpText('after', examples('init http://localhost:3000/', 'init ./dist/'))
    .action(act(init));
};

import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { wholeNumber } from '../flags.ts';
import { optionsOf } from '../operation.ts';
import { addProbingFlags, type ProbingFlags } from '../probing-flags.ts';

type Flags = ProbingFlags & { add?: boolean; maxPages?: number };

async function init(context: Context, [urls]: [string[]], flags: Flags): Promise<Outcome> {
  const { initProject } = await import('../../api/init.ts');
  const { add, maxPages, allTools, allowLoadWrites, wait: waitMs } = flags;
  return initProject(urls, { ...optionsOf(context), add, maxPages, allTools, allowLoadWrites, waitMs });
}

export const define: Define = (program, act) => {
  const command = program
    .command('init')
    .summary('write a config, a contract, tests, evals, drills and a CI workflow for a site')
    .description(
      'Crawl a site, call its tools with writes blocked, and write the files that test them. Nothing is overwritten.',
    )
    .argument('[urls...]', "the pages to start from (default: the config's)")
    .option('--add', 'only write tests, for the tools that no suite calls')
    .option('--max-pages <n>', 'visit at most this many pages', wholeNumber(1));
  addProbingFlags(command)
    .addHelpText('after', examples('init http://localhost:3000/', 'init ./dist/', 'init --add'))
    .action(act(init));
};

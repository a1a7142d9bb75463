import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { optionsOf } from '../operation.ts';

async function run(
  context: Context,
  _: [],
  { repeat, quiet }: { repeat?: boolean; quiet?: boolean },
): Promise<Outcome> {
  const { verify } = await import('../../api/verify.ts');
  return verify({ ...optionsOf(context), repeat, ...(quiet && { echo: undefined }) });
}

export const define: Define = (program, act) => {
  program
    .command('verify')
    .summary("run the config's gates and write evidence of what they show")
    .description(
      "Run the config's gates in order, stop at the first that does not pass, and write evidence/latest. " +
        'Without gates, it proposes some from package.json.',
    )
    .option('--repeat', 'run them again in a clean checkout of the commit, as E5 needs')
    .option('--quiet', "keep the gates' output in their logs only")
    .addHelpText('after', examples('verify', 'verify --repeat'))
    .action(act(run));
};

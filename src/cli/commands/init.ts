import type { InitResult } from '../../features/init/init.ts';
import type { Style } from '../../util/style.ts';
import { oneLine } from '../../util/text.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { addProbingFlags, type ProbingFlags } from '../probing-flags.ts';

function resultText({ files, todo }: InitResult, style: Style): string {
  const width = Math.max(...files.map(({ file }) => file.length));
  const lines = files.map(({ file, status, holds }) => {
    const [mark, about] =
      status === 'written' ? [style.green('✓'), holds] : ['-', 'was there already, and is unchanged'];
    return `${mark} ${oneLine(file.padEnd(width))}  ${style.dim(about)}`;
  });
  const steps = todo.map((line, at) => `${at + 1}. ${oneLine(line)}`);
  return [
    lines.join('\n'),
    steps.length && `${style.bold('To fill in')}\n${steps.join('\n')}`,
    'Run the tests: webmcp-proof test',
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function init(context: Context, [url]: [string | undefined], flags: ProbingFlags): Promise<Outcome> {
  const [settings, feature] = await Promise.all([context.settings(), import('../../features/init/init.ts')]);
  const { allTools, allowLoadWrites, wait } = flags;
  const options = { seed: 1, allTools: allTools || settings.allowWrites, allowLoadWrites, waitMs: wait };
  const data = context.redactor.value(
    await context.withHarness(settings, (harness) => feature.init(harness, url, options)),
  );
  return { data, text: () => resultText(data, context.style) };
}

export const define: Define = (program, act) => {
  const command = program
    .command('init')
    .summary('write a config, a contract, tests, evals, drills and a CI workflow for a page')
    .description(
      "Call a page's tools with writes held back, and write the files that test them. Nothing is overwritten.",
    )
    .argument('[url]', "the page (default: the config's base URL)");
  addProbingFlags(command)
    .addHelpText('after', examples('init http://localhost:3000/', 'init ./dist/'))
    .action(act(init));
};

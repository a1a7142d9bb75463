import { displayPath, writeFileAtomic } from '../../util/files.ts';
import { listOf, oneLine, plural } from '../../util/text.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { MAP_FLAG, wholeNumber } from '../flags.ts';

const WAIT = ['--wait <ms>', 'how long to wait for tools that register late', wholeNumber(0)] as const;

async function save(
  context: Context,
  [urls]: [string[]],
  {
    output,
    pages,
    wait,
    crawl,
    maxPages,
  }: { output: string; pages?: string; wait?: number; crawl?: boolean; maxPages?: number },
): Promise<Outcome> {
  const { saveContract } = await import('../../features/contract/index.ts');
  const contract = await context.withHarness(await context.settings(), (harness) =>
    saveContract(harness, output, { urls, pagesFile: pages, waitMs: wait, crawl, maxPages }),
  );
  const tools = [...new Set(contract.tools.map(({ name }) => name))];
  const file = displayPath(output);
  const summary = `Saved ${plural(tools.length, 'tool')} of ${plural(contract.pages.length, 'page')} to ${file}`;
  return {
    data: { file, pages: contract.pages.map(({ name }) => name), tools, notCovered: contract.notCovered },
    text: () =>
      [
        `${context.style.green('✓')} ${oneLine(`${summary}: ${listOf(tools)}`)}`,
        ...contract.notCovered.map((reason) => `Not covered: ${oneLine(reason)}`),
      ].join('\n'),
  };
}

async function diff(
  context: Context,
  [file, target]: [string, string | undefined],
  { mapOrigin, wait }: { mapOrigin?: string[]; wait?: number },
): Promise<Outcome> {
  const { contractProblem, reportChanges, reportText } = await import('../../features/contract/index.ts');
  const origins = (await import('../../runtime/origins.ts')).parseOriginMap(mapOrigin);
  const data = await context.withHarness(await context.settings(), (harness) =>
    reportChanges(harness, file, { target, origins, waitMs: wait }),
  );
  return { data, problem: contractProblem(data, file), text: () => reportText(data, context.style) };
}

async function types(context: Context, [file]: [string], { output }: { output?: string }): Promise<Outcome> {
  const contract = await (await import('../../config/contract.ts')).readContract(file);
  const source = (await import('../../features/contract/index.ts')).contractTypes(contract);
  const tools = [...new Set(contract.tools.map(({ name }) => name))];
  if (output === undefined) return { data: { tools, source }, text: () => source };
  writeFileAtomic(output, source);
  const summary = `Wrote the types of ${plural(tools.length, 'tool')} to ${displayPath(output)}`;
  return { data: { tools, file: displayPath(output) }, text: () => `${context.style.green('✓')} ${oneLine(summary)}` };
}

export const define: Define = (program, act) => {
  const contract = program
    .command('contract')
    .summary("save a site's tools, and see what a change breaks")
    .description("Save a site's tools to a file, and learn what a change does to callers.")
    .addHelpText('after', examples('contract save / -o tools.contract.json', 'contract diff tools.contract.json'));
  contract
    .command('save')
    .description('write the tools of some pages to a sorted file that can be reviewed')
    .argument('[urls...]', "the pages (default: those of the file being replaced, or the config's base URL)")
    .requiredOption('-o, --output <file>', 'the contract, as JSON or YAML')
    .option('--crawl', "also the site's other pages that have tools, and the config's states")
    .option('--max-pages <n>', 'the most pages to crawl (default: 250 on loopback, otherwise 25)', wholeNumber(1))
    .option('--pages <file>', 'a file that lists pages, each with setup steps if it needs them')
    .option(...WAIT)
    .addHelpText(
      'after',
      examples(
        'contract save http://localhost:3000/ -o tools.contract.json',
        'contract save --pages pages.yaml -o tools.contract.json',
      ),
    )
    .action(act(save));
  contract
    .command('diff')
    .description('classify each change since a contract as breaking (exit 1), review (exit 4) or safe')
    .argument('<file>', 'the contract')
    .argument('[url-or-file]', 'the site, or a newer contract (default: where the contract was saved)')
    .option(...MAP_FLAG)
    .option(...WAIT)
    .addHelpText(
      'after',
      examples('contract diff tools.contract.json https://preview.shop.example/', 'contract diff old.json new.json'),
    )
    .action(act(diff));
  contract
    .command('types')
    .description("write TypeScript types for a contract's tools")
    .argument('<file>', 'the contract')
    .option('-o, --output <file>', 'a .d.ts or .ts file (default: stdout)')
    .addHelpText('after', examples('contract types tools.contract.json -o tools.d.ts'))
    .action(act(types));
};

import type { Change, Level } from '../../features/contract/changes.ts';
import type { ToolUser } from '../../features/contract/users.ts';
import { checkError, type ProofError, personError } from '../../util/errors.ts';
import { displayPath, writeWhole } from '../../util/files.ts';
import type { Style } from '../../util/style.ts';
import { listOf, oneLine, plural } from '../../util/text.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { MAP_FLAG, wholeNumber } from '../flags.ts';

type TouchingChange = Change & { touches: ToolUser[] };

const WAIT = ['--wait <ms>', 'how long to wait for tools that register late', wholeNumber(0)] as const;

async function save(
  context: Context,
  [urls]: [string[]],
  { output, pages, wait }: { output: string; pages?: string; wait?: number },
): Promise<Outcome> {
  const { saveContract } = await import('../../features/contract/save.ts');
  const contract = await context.withHarness(await context.settings(), (harness) =>
    saveContract(harness, output, { urls, pagesFile: pages, waitMs: wait }),
  );
  const tools = [...new Set(contract.tools.map(({ name }) => name))];
  const file = displayPath(output);
  const summary = `Saved ${plural(tools.length, 'tool')} of ${plural(contract.pages.length, 'page')} to ${file}`;
  return {
    data: { file, pages: contract.pages.map(({ name }) => name), tools },
    text: () => `${context.style.green('✓')} ${oneLine(`${summary}: ${listOf(tools)}`)}`,
  };
}

function changesText(changes: TouchingChange[], style: Style): string {
  const paint = { breaking: style.red, review: style.yellow, safe: style.green };
  const tools = [...new Set(changes.map(({ tool }) => tool))].map((tool) => {
    const own = changes.filter((change) => change.tool === tool);
    const lines = own.map(({ level, message, pages }) => {
      const where = pages ? style.dim(oneLine(` (on ${listOf(pages, 5)})`)) : '';
      return `  ${paint[level](level.padEnd(8))}  ${oneLine(message)}${where}`;
    });
    const users = (own[0]?.touches ?? []).map(({ kind, file, line, name }) =>
      style.dim(oneLine(`  touches   ${kind} ${file}:${line}${name ? `, ${name}` : ''}`)),
    );
    const more = users.length > 10 ? [style.dim(`            and ${users.length - 10} more; --json lists all`)] : [];
    return [style.bold(oneLine(tool)), ...lines, ...users.slice(0, 10), ...more].join('\n');
  });
  return tools.join('\n\n');
}

function verdict(counts: Record<Level, number>, file: string): ProofError | undefined {
  const tally = `${counts.breaking} breaking, ${counts.review} to review, ${counts.safe} safe.`;
  const message = `${tally} If that is meant, save ${file} again with "contract save".`;
  if (counts.breaking) return checkError('contract_broken', message);
  return counts.review ? personError('contract_needs_review', message) : undefined;
}

async function diff(
  context: Context,
  [file, target]: [string, string | undefined],
  { mapOrigin, wait }: { mapOrigin?: string[]; wait?: number },
): Promise<Outcome> {
  const { compareContract } = await import('../../features/contract/compare.ts');
  const origins = (await import('../../features/contract/origins.ts')).parseOriginMap(mapOrigin);
  const settings = await context.settings();
  const found = await context.withHarness(settings, (harness) =>
    compareContract(harness, file, { target, origins, waitMs: wait }),
  );
  const changed = [...new Set(found.changes.map(({ tool }) => tool))];
  const users = await (await import('../../features/contract/users.ts')).findUsers(settings.project.dir, changed);
  const changes = found.changes.map((change) => ({ ...change, touches: users.get(change.tool) ?? [] }));
  const count = (level: Level): number => changes.filter((change) => change.level === level).length;
  const counts = { breaking: count('breaking'), review: count('review'), safe: count('safe') };
  const data = context.redactor.value({ ...found, changes, counts });
  const problem = verdict(counts, displayPath(file));
  const news = changes.length ? `${plural(changes.length, 'change')}, all safe` : 'no change';
  const passed = `${context.style.green('✓')} ${oneLine(`${plural(found.tools, 'tool')} compared with ${data.against}: ${news}`)}`;
  return {
    data,
    problem,
    text: () => [changesText(data.changes, context.style), problem ? '' : passed].filter(Boolean).join('\n\n'),
  };
}

async function types(context: Context, [file]: [string], { output }: { output?: string }): Promise<Outcome> {
  const contract = await (await import('../../features/contract/format.ts')).readContract(file);
  const source = (await import('../../features/contract/typescript.ts')).contractTypes(contract);
  const tools = [...new Set(contract.tools.map(({ name }) => name))];
  if (output === undefined) return { data: { tools, source }, text: () => source };
  writeWhole(output, source);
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
    .option('--pages <file>', 'a file that lists pages, each with set-up steps if it needs them')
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
    .description('class each change since a contract as breaking (exit 1), review (exit 4) or safe')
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

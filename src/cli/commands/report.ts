import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { optionsOf } from '../operation.ts';
import { addReportFlags, type ReportFlags } from '../reporting.ts';

/** `-o report.html` names a file, not a folder. */
const HTML_FILE = /\.html?$/i;

function choicesOf({ reporter, outputDir }: ReportFlags): ReportFlags {
  if (!outputDir || !HTML_FILE.test(outputDir)) return { reporter, outputDir };
  const others = (reporter ?? []).filter(({ name, file }) => name !== 'html' || file);
  return { reporter: [{ name: 'html', file: outputDir }, ...others] };
}

async function run(context: Context, [paths]: [string[]], flags: ReportFlags): Promise<Outcome> {
  const { report } = await import('../../api/report.ts');
  return report(paths, { ...optionsOf(context), ...choicesOf(flags) });
}

export const define: Define = (program, act) => {
  const command = program
    .command('report')
    .summary('merge runs or shards into one HTML report')
    .description(
      'Merge runs and shards into one report, by default a self-contained HTML file. It exits as the runs did.',
    )
    .argument('[runs...]', 'run files, folders of them, or evidence (default: the latest run)');
  addReportFlags(command)
    .addHelpText(
      'after',
      examples(
        'report -o report.html',
        'report shards/ --reporter html=report.html,junit=junit.xml',
        'report evidence/latest',
      ),
    )
    .action(act(run));
  const output = command.options.find(({ short }) => short === '-o');
  const asFolder = output?.parseArg;
  output?.argParser((path) => (HTML_FILE.test(path) ? path : asFolder?.(path, path)));
};

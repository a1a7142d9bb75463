import { flagName } from '../../runtime/site-flags.ts';
import type { JsonObject } from '../../util/json.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { wholeNumber } from '../flags.ts';
import { readObjectArgument } from '../json-argument.ts';
import { optionsOf } from '../operation.ts';
import { addReportFlags, type ReportFlags } from '../reporting.ts';

type Flags = ReportFlags & { settings?: string; state?: string };

const JSON_FLAGS = ['params', 'changed', 'countParams', 'statusParams', 'unknown', 'failed'];

const names = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(/\s*,\s*/)];

async function run(context: Context, [url, tool]: [string, string?], flags: Flags): Promise<Outcome> {
  const { reporter, outputDir, settings: settingsFile, state, ...given } = flags;
  const settings: JsonObject = { ...given, ...(tool !== undefined && { tool }) };
  for (const key of JSON_FLAGS) {
    if (key in settings) settings[key] = await readObjectArgument(flagName(key), String(settings[key]));
  }
  const { drill } = await import('../../api/drill.ts');
  return drill(url, settings, { ...optionsOf(context), reporter, outputDir, settingsFile, state });
}

export const define: Define = (program, act) => {
  const command = program
    .command('drill')
    .summary('prove that a retry never writes twice')
    .description(
      'Inject faults into the write that a tool or a button makes, retry, and count the records on the server.\n' +
        'The writes are real: it creates about ten records.',
    )
    .argument('<url>', 'the page')
    .argument('[tool]', 'the tool that writes')
    .option('--params <json>', 'its input, @FILE or -; ${key} becomes a fresh key per scenario')
    .option('--count-url <url>', 'returns the number or the list of records on the server')
    .option('--count-tool <tool>', 'a tool that asks the server for that number or list')
    .option('--count-params <json>', 'the input of that tool')
    .option('--count-path <path>', 'where the number or the list is in the answer')
    .option('--identity <path>', 'the output field that identifies the created record; without a tool, a selector')
    .option('--changed <json>', 'merged over the params, for changed-input')
    .option('--other-account <file>', "another account's storage state, for other-account")
    .option('--refuse-other-account', 'require that the other account is refused outright')
    .option('--status-tool <tool>', 'a tool that reports how a request ended')
    .option('--status-params <json>', 'its input (default: the key, in its one parameter)')
    .option('--button <selector>', 'press this: instead of a tool, or to submit the form that the tool fills')
    .option('--outcome <selector>', 'without a tool: the element that shows the result (default: its live regions)')
    .option('--unknown <json>', 'a pattern of answers that say "I do not know"')
    .option('--failed <json>', 'a pattern of answers that say "it failed"')
    .option('--write <route>', 'the request to break, like "POST /api/orders" (default: detected)')
    .option('--settle <ms>', 'how long queued commits get before each count (default: detected)', wholeNumber(0))
    .option('--copies <n>', 'how many requests concurrent sends at once (default: 10)', wholeNumber(2))
    .option('--scenarios <names>', 'only these, comma-separated; baseline always runs', names)
    .option('--state <name>', "run the steps of one of the config's states before each scenario")
    .option('--settings <file>', 'these settings as YAML or JSON, with setup, prepare and teardown steps');
  addReportFlags(command)
    .addHelpText(
      'after',
      examples(
        `drill http://localhost:3000/ book --params '{"seat": "A1", "requestId": "\${key}"}' --count-url /api/bookings --identity bookingId`,
        `drill http://localhost:3000/checkout --button '#pay' --identity '#order-number' --count-url /api/orders`,
      ),
    )
    .action(act(run));
};

import { flagName } from '../../runtime/site-flags.ts';
import type { JsonObject } from '../../util/json.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { wholeNumber } from '../flags.ts';
import { readObjectArgument } from '../json-argument.ts';
import { optionsOf, outcomeOf } from '../operation.ts';
import { addReportFlags, type ReportFlags } from '../reporting.ts';

type Flags = ReportFlags & { settings?: string };

const JSON_FLAGS = ['params', 'changed', 'countParams', 'statusParams', 'unknown', 'failed'];

const names = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(/\s*,\s*/)];

async function run(context: Context, [url, tool]: [string, string?], flags: Flags): Promise<Outcome> {
  const { reporter, outputDir, settings: settingsFile, ...given } = flags;
  const settings: JsonObject = { ...given, ...(tool !== undefined && { tool }) };
  for (const key of JSON_FLAGS) {
    if (key in settings) settings[key] = await readObjectArgument(flagName(key), String(settings[key]));
  }
  const { drill } = await import('../../api/drill.ts');
  return outcomeOf(await drill(url, settings, { ...optionsOf(context), reporter, outputDir, settingsFile }));
}

export const define: Define = (program, act) => {
  const command = program
    .command('drill')
    .summary('prove that a retry never books twice')
    .description(
      'Breaks the write that a tool or a button makes, retries, and counts what the server holds.\n' +
        'It really books, about ten times.',
    )
    .argument('<url>', 'the page')
    .argument('[tool]', 'the tool that writes')
    .option('--params <json>', 'its input, @FILE or -; ${key} becomes a fresh key per scenario')
    .option('--count-url <url>', 'answers with the number or the list of what the server holds')
    .option('--count-tool <tool>', 'a tool that asks the server for that number or list')
    .option('--count-params <json>', 'the input of that tool')
    .option('--count-path <path>', 'where the number or the list is in the answer')
    .option('--identity <path>', 'the output field that names what was made; without a tool, a selector')
    .option('--changed <json>', 'merged over the params, for changed-input')
    .option('--other-account <file>', "another account's storage state, for other-account")
    .option('--refuse-other-account', 'demand that the other account is refused outright')
    .option('--status-tool <tool>', 'a tool that tells how a request ended')
    .option('--status-params <json>', 'its input (default: the key, in its one parameter)')
    .option('--button <selector>', 'press this: instead of a tool, or to submit the form that the tool fills')
    .option('--outcome <selector>', 'without a tool: what the page tells the person (default: its live regions)')
    .option('--unknown <json>', 'a pattern of answers that say "I do not know"')
    .option('--failed <json>', 'a pattern of answers that say "it failed"')
    .option('--write <route>', 'the request to break, like "POST /api/orders" (default: learnt)')
    .option('--settle <ms>', 'how long queued commits get before each count (default: learnt)', wholeNumber(0))
    .option('--copies <n>', 'how many requests concurrent sends at once (default: 10)', wholeNumber(2))
    .option('--scenarios <names>', 'only these, comma-separated; baseline always runs', names)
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

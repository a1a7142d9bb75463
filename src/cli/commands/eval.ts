import { Option } from 'commander';
import type { EvalChoices } from '../../features/eval/index.ts';
import { EXAMPLE_MODELS, REASONING_EFFORTS } from '../../model/models.ts';
import { usageError } from '../../util/errors.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { numberUpTo, repeatable, shard, WORKERS_FLAG, wholeNumber } from '../flags.ts';
import { optionsOf } from '../operation.ts';
import { addReportFlags, type ReportFlags, reporterNamed } from '../reporting.ts';

/** Flags of webmcp-evals that have no effect here, with what to do instead. */
const IGNORED_FLAGS = {
  chromeChannel: ['--chrome-channel <channel>', 'Name a browser with --executable-path.'],
  open: ['--open', 'Open the file that --reporter html writes.'],
  analyze: ['--analyze', 'The summary says where to look, without asking a model.'],
  analyzerModel: ['--analyzer-model <model>', 'No model reads the report.'],
  verbose: ['-v, --verbose', 'The run file and --reporter html hold every step.'],
  openAnalysis: ['--open-analysis', 'No model reads the report.'],
} as const;

type EvalFlags = Partial<EvalChoices> &
  ReportFlags & { [Flag in keyof typeof IGNORED_FLAGS]?: unknown } & {
    url?: string;
    backend?: string;
    workers?: number;
    simulations?: string;
    extension?: string;
  };

/** Reads our `EVALS`, and webmcp-evals' `local`, `browser` or `simulate` with its `--reporter console html`. */
function readWords(given: string[], flags: EvalFlags): EvalChoices & ReportFlags {
  const words = [...given];
  if (words[0] === 'smoke') throw usageError('usage', 'To replay without a model, write: test evals.json --url URL.');
  if (flags.extension) {
    throw usageError(
      'usage',
      "An extension's agent cannot be driven. Remove --extension, and name a model with --model.",
    );
  }
  const subcommand = ['local', 'browser', 'simulate'].includes(words[0] ?? '') ? words.shift() : undefined;
  const mode = subcommand === 'simulate' ? 'browser' : (subcommand as EvalChoices['mode']);
  const isReporter = (word: string): boolean => Boolean(flags.reporter && reporterNamed(word));
  const more = words.flatMap((word) => reporterNamed(word) ?? []).map((name) => ({ name }));
  const [evals, another] = [
    ...words.filter((word) => !isReporter(word)),
    ...[flags.evals, flags.simulations].flatMap((file) => file ?? []),
  ];
  const address = [evals, another].find((word) => /^https?:\/\//i.test(word ?? ''));
  if (address) throw usageError('usage', `"${address}" is not an eval file. Write --url ${address}.`);
  if (!evals) throw usageError('usage', 'Name an eval file. See webmcp-proof eval --help.');
  if (another) throw usageError('usage', `A run takes one eval file, not both ${evals} and ${another}.`);
  return {
    ...flags,
    evals,
    mode,
    concurrency: flags.workers,
    reporter: flags.reporter && [...flags.reporter, ...more],
    provider: flags.backend === 'ollama' ? 'ollama' : flags.backend ? 'google' : undefined,
    defaultModel: mode && EXAMPLE_MODELS.webmcpEvalsDefault,
    judgeModel: flags.judgeModel ?? (subcommand === 'simulate' ? (flags.analyzerModel as string) : undefined),
  };
}

async function run(context: Context, [words]: [string[]], flags: EvalFlags): Promise<Outcome> {
  const choices = readWords(words, flags);
  for (const [key, [flag, instead]] of Object.entries(IGNORED_FLAGS)) {
    const isJudge = key === 'analyzerModel' && choices.judgeModel === flags.analyzerModel;
    if (key in flags && !isJudge) context.progress(`${/--\S+/.exec(flag)} has no effect here. ${instead}`);
  }
  const { runEvals } = await import('../../api/eval.ts');
  return runEvals(choices.evals, { ...optionsOf(context), ...choices });
}

export const define: Define = (program, act) => {
  const { hosted, local } = EXAMPLE_MODELS;
  const command = program
    .command('eval')
    .summary('see whether a model uses the tools right, run after run')
    .description('Let a model use the tools, several times for each case, and grade what it did.')
    .usage('<evals> (--tools <file> | --url <url>) --model <provider:id> [options]')
    .argument('[evals...]', 'a JSON or YAML file of cases')
    .option('-t, --tools <file>', 'local mode: tools from a schema file or a contract, results from mocks')
    .option('-u, --url <url>', "browser mode: the live page (default: the config's baseUrl or servers)")
    .option(
      '-m, --model <provider:id>',
      'openai, anthropic, google, ollama or openai-compatible; repeatable',
      repeatable,
    )
    .option('--base-url <url>', "the model server's address")
    .option('--agent <name>', 'offer only what this agent passes on: chatgpt, brave or chrome')
    .option('--user-model <provider:id>', 'plays the user of a userScenario (default: the model under test)')
    .option('--judge-model <provider:id>', 'grades successCriteria (default: the first model under test)')
    .option('-r, --runs <n>', 'trials for each case and model (default: 1)', wholeNumber(1, 100_000))
    .option('--min-pass-rate <share>', 'what each case must reach (default: 1)', numberUpTo(1))
    .option('--early-stop', 'stop a case once it is clearly above or below that rate')
    .option('--baseline <run>', 'compare with an earlier run file; exit 1 if worse')
    .option('--grep <regex>', 'only cases whose name matches')
    .option('--shard <i/n>', 'run one part of the cases, like 2/4', shard)
    .option('--resume <run>', 'keep the scored trials of a run file, and run the rest')
    .addOption(
      new Option('--regrade <run>', 'grade the trials of a run file again, without a model').conflicts([
        'resume',
        'model',
        'runs',
      ]),
    )
    .option(WORKERS_FLAG, 'trials at once (default: 10)', wholeNumber(1, 256))
    .option('--retries <n>', 'repeats of a request that the provider failed (default: 2)', wholeNumber(0, 100))
    .option('--temperature <t>', "(default: the provider's)", numberUpTo(2))
    .addOption(new Option('--reasoning-effort <level>', "(default: the provider's)").choices(REASONING_EFFORTS))
    .option('--max-steps <n>', 'replies of the model in one turn (default: 20)', wholeNumber(1))
    .option('--max-tokens <n>', 'tokens of one trial', wholeNumber(1))
    .option('--max-reply-tokens <n>', 'tokens of one reply', wholeNumber(1))
    .option('--token-budget <n>', 'tokens of the whole run', wholeNumber(1))
    .option('--reply-timeout <ms>', 'deadline of one reply (default: 120000)', wholeNumber(1))
    .option('--trial-timeout <ms>', 'deadline of one trial (default: 600000)', wholeNumber(1))
    .option('--max-duration <ms>', 'after this, a simulated user sends no further message', wholeNumber(1))
    .addOption(new Option('-s, --simulations <file>').hideHelp())
    .addOption(new Option('--extension <id>').hideHelp())
    .option('-e, --evals <file>', 'the eval file, as webmcp-evals names it')
    .addOption(new Option('-b, --backend <name>').choices(['vercel', 'gemini', 'ollama']).hideHelp());
  for (const [flag] of Object.values(IGNORED_FLAGS)) command.addOption(new Option(flag).hideHelp());
  addReportFlags(command)
    .addHelpText(
      'after',
      examples(
        `eval evals.yaml --url http://localhost:3000 --model ${hosted} --runs 10 --min-pass-rate 0.8`,
        `eval evals.json --tools schema.json --model openai-compatible:${local} --base-url http://127.0.0.1:8080/v1`,
        `eval local -t schema.json -e evals.json -m ollama:${local} -r 5`,
        `eval simulate -u http://localhost:3000 -s simulations.json -m ollama:${local} --judge-model ${hosted}`,
      ),
    )
    .action(act(run));
};

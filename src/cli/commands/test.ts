import { Option } from 'commander';
import type { TestOptions } from '../../api/test.ts';
import { interruptedError, usageError } from '../../util/errors.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { numberUpTo, repeatable, shard, WORKERS_FLAG, wholeNumber } from '../flags.ts';
import { optionsOf } from '../operation.ts';
import { printOutcome } from '../print.ts';
import { addReportFlags } from '../reporting.ts';

type Flags = TestOptions & { agent?: string[]; wait?: number; watch?: boolean };

async function run(context: Context, [files]: [string[]], { agent, wait, watch, ...flags }: Flags): Promise<Outcome> {
  const address = files.find((word) => /^https?:\/\//i.test(word));
  if (address) throw usageError('usage', `"${address}" is not a suite. Write --url ${address}.`);
  const { runSuites, watchSuites } = await import('../../api/test.ts');
  const options = { ...optionsOf(context), ...flags, agents: agent, waitMs: wait, signal: context.signal };
  if (!watch) return runSuites(files, options);
  for await (const outcome of watchSuites(files, options)) {
    printOutcome(outcome, context.flags.json ?? false, context.redactor);
  }
  return { data: null, problem: interruptedError(), explained: true, streamed: true };
}

export const define: Define = (program, act) => {
  const command = program
    .command('test')
    .summary("run suites against a page's tools")
    .description('Run suites: call tools in a real browser, and judge what they answer and what they do.')
    .argument('[files...]', 'suites, folders or globs (default: **/*.webmcp.{yaml,yml,json})')
    .option('--url <base>', "what relative URLs start from (default: the config's baseUrl or servers)")
    .option('--grep <regex>', 'only tests whose name matches')
    .option(WORKERS_FLAG, 'tests at once (default: 1)', wholeNumber(1, 256))
    .option('--shard <i/n>', 'run one part of the tests, like 2/4', shard)
    .addOption(
      new Option('--isolation <kind>', 'storage reuses the page and clears its state').choices(['context', 'storage']),
    )
    .option('--wait <ms>', 'how long a tool, an element or a page expectation is awaited', wholeNumber(0))
    .option('--mutate', 'change each result in turn, and list what no expectation notices')
    .option('--min-noticed <share>', 'mutate, and exit 1 if less than this share is noticed', numberUpTo(1))
    .option('--agent <name>', 'exit 1 unless this agent works: chatgpt, brave, chrome; repeatable', repeatable)
    .option('--min-coverage <share>', 'exit 1 if the tests call less than this share of the known tools', numberUpTo(1))
    .option('--watch', 'run again whenever a file in the project changes');
  addReportFlags(command)
    .addHelpText(
      'after',
      examples(
        'test --url http://localhost:3000',
        'test shop.webmcp.yaml --grep delivery --watch',
        'test --workers 2 --shard 1/4 --reporter junit=junit.xml',
      ),
    )
    .action(act(run));
};

import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import type { Isolation } from '../../features/suite/format.ts';
import type { TestPlan } from '../../features/suite/result.ts';
import type { Shard } from '../../model/run.ts';
import { asProofError, interruptedError, usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { listOf } from '../../util/text.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { shard, wholeNumber } from '../flags.ts';
import { printOutcome } from '../print.ts';
import { Progress } from '../progress.ts';
import { addReportFlags, finishRun, type ReportFlags, type Reports } from '../reporting.ts';

interface TestFlags extends ReportFlags {
  url?: string;
  grep?: string;
  workers?: number;
  shard?: Shard;
  isolation?: Isolation;
  wait?: number;
  mutate?: boolean;
  minNoticed?: number;
  watch?: boolean;
}

function share(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Give a share from 0 to 1, like 0.8.');
}

/** The flags that decide what a test meets, to be repeated in the command that runs it again. */
function siteFlags({ flags }: Context, { url, isolation, wait }: TestFlags): string[] {
  const { config, storageState, header, timeout, executablePath, cdp } = flags;
  const valued = { url, isolation, wait, config, 'storage-state': storageState, header, timeout, cdp };
  return [
    ...Object.entries({ ...valued, 'executable-path': executablePath }).flatMap(([name, values]) =>
      [values ?? []].flat().flatMap((value) => [`--${name}`, String(value)]),
    ),
    ...(flags.browserArg ?? []).map((arg) => `--browser-arg=${arg}`),
    ...(flags.allowWrites ? ['--allow-writes'] : []),
    ...(flags.legacyApi ? ['--legacy-api'] : []),
    ...(flags.webmcp ? [] : ['--no-webmcp']),
  ];
}

/** Runs the suites that `words` name; with `changed`, only those among them, if nothing else has changed. */
async function runOnce(context: Context, words: string[], flags: TestFlags, changed: string[] = []): Promise<Outcome> {
  const [settings, { findSuites }, { loadTests, planOf }, { runTests }, { RunWriter }] = await Promise.all([
    context.settings({ url: flags.url }),
    import('../../features/suite/find.ts'),
    import('../../features/suite/load.ts'),
    import('../../features/suite/run.ts'),
    import('../../runtime/run-file.ts'),
  ]);
  const files = await findSuites(words, settings.project);
  const onlySuites = changed.length > 0 && changed.every((file) => files.includes(file)) && !flags.grep && !flags.shard;
  const { tests, total, filtered } = await loadTests(onlySuites ? changed : files, settings, flags);
  const mutate = flags.mutate || flags.minNoticed !== undefined;
  const plan: TestPlan = {
    ...planOf({ tests, total, filtered: filtered || (onlySuites && changed.length < files.length) }),
    siteFlags: siteFlags(context, flags),
    mutate: mutate ? { minNoticed: flags.minNoticed } : undefined,
  };
  const start = { kind: 'test' as const, command: context.argv, shard: flags.shard, plan };
  const writer = new RunWriter(settings.project.dir, start, settings.redactor);
  const options = { workers: flags.workers, isolation: flags.isolation, waitMs: flags.wait, mutate };
  const progress = new Progress(tests.length, 'test');
  try {
    await context.withHarness(settings, (harness) =>
      runTests(tests, harness, writer, options, ({ failure }) => progress.advance({ failed: failure !== undefined })),
    );
  } finally {
    progress.stop();
  }
  return finishRun(context, writer.file, flags);
}

/** A broken file ends only its own run, since the next save may mend it. With --json, each run prints one line. */
async function runWatching(context: Context, words: string[], flags: TestFlags): Promise<Outcome> {
  const { Watcher } = await import('../../features/suite/watch.ts');
  const { config, json = false } = context.flags;
  const named = [...words, flags.url, config && dirname(resolve(config))];
  const watcher = await Watcher.start(process.cwd(), named.filter((path) => path !== undefined).filter(existsSync));
  try {
    for (let changed: string[] | undefined = []; changed; changed = await watcher.next(context.signal)) {
      if (changed.length) context.progress(`\nChanged: ${listOf(changed.map(displayPath), 5)}\n`);
      const outcome = await runOnce(context, words, flags, changed).catch(
        (error): Outcome => ({ data: null, problem: asProofError(error) }),
      );
      printOutcome(outcome, json, context.redactor);
      const { reports = [] } = (outcome.data ?? {}) as { reports?: Reports['files'] };
      watcher.ignore(reports.map(({ file }) => file));
      if (!context.signal.aborted) context.progress('\nWaiting for changes. Ctrl-C ends it.');
    }
  } finally {
    await watcher.close();
  }
  return { data: null, problem: interruptedError(), told: true, streamed: true };
}

export const define: Define = (program, act) => {
  const command = program
    .command('test')
    .summary("run suites against a page's tools")
    .description('Run suites: call tools in a real browser, and judge what they answer and what they do.')
    .argument('[files...]', 'suites, folders or globs (default: **/*.webmcp.{yaml,yml,json})')
    .option('--url <base>', "what relative URLs start from (default: the config's baseUrl or servers)")
    .option('--grep <regex>', 'only tests whose name matches')
    .option('--workers <n>', 'tests at once (default: 1)', wholeNumber(1, 256))
    .option('--shard <i/n>', 'run one part of the tests, like 2/4', shard)
    .addOption(
      new Option('--isolation <kind>', 'storage reuses the page and clears its state').choices(['context', 'storage']),
    )
    .option('--wait <ms>', 'how long a tool, an element or a page expectation is awaited', wholeNumber(0))
    .option('--mutate', 'change each result in turn, and list what no expectation notices')
    .option('--min-noticed <share>', 'mutate, and exit 1 if less than this share is noticed', share)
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
    .action(
      act(async (context, [words]: [string[]], flags: TestFlags) => {
        const address = words.find((word) => /^https?:\/\//i.test(word));
        if (address) throw usageError('usage', `"${address}" is no suite. Write --url ${address}.`);
        return (flags.watch ? runWatching : runOnce)(context, words, flags);
      }),
    );
};

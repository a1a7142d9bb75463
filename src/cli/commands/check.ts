import { InvalidArgumentError, Option } from 'commander';
import type { CheckPlan } from '../../features/check/result.ts';
import { RULE_NAMES, type RuleName } from '../../features/check/rules.ts';
import type { Settings } from '../../runtime/settings.ts';
import { asProofError, EXIT, interruptedError, usageError } from '../../util/errors.ts';
import { didYouMean } from '../../util/suggest.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { type GlobalFlags, repeatable, wholeNumber } from '../flags.ts';
import { addProbingFlags, type ProbingFlags } from '../probing-flags.ts';
import { Progress } from '../progress.ts';
import { addReportFlags, finishRun, type ReportFlags } from '../reporting.ts';

interface Flags extends ReportFlags, ProbingFlags {
  failOn?: CheckPlan['failOn'];
  tool?: string[];
  rule?: RuleName[];
  calls: boolean;
  seed?: number;
  workers?: number;
}

function ruleName(text: string, earlier?: string[]): string[] {
  if ((RULE_NAMES as readonly string[]).includes(text)) return repeatable(text, earlier);
  throw new InvalidArgumentError(`No such rule.${didYouMean(text, RULE_NAMES)} Known: ${RULE_NAMES.join(', ')}.`);
}

/** Flags as they are typed; those that were not given are left out. */
function words(flags: Record<string, string | number | boolean | undefined>): string[] {
  return Object.entries(flags).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [`--${name}`] : [`--${name}`, String(value)];
  });
}

/** What decides how the site behaves. Headers are left out, since they hold secrets. */
const siteFlags = ({ config, storageState, timeout, legacyApi }: GlobalFlags): string[] =>
  words({ config, 'storage-state': storageState, timeout, 'legacy-api': legacyApi });

function pagesOf(named: string[], { project: { config } }: Settings): string[] {
  const urls = named.length ? named : config.check?.urls;
  if (urls?.length) return [...new Set(urls)];
  const base = config.baseUrl ?? config.servers?.[0]?.url;
  if (base === undefined) {
    throw usageError('missing_url', 'Name a page to check, like: webmcp-proof check http://localhost:3000/');
  }
  // A server's port is not known yet, so its page is named by its path.
  return [config.servers?.length ? base.replace(/^\w+:\/\/[^/]*\/?/, '/') : base];
}

async function check(context: Context, [named]: [string[]], flags: Flags): Promise<Outcome> {
  const [settings, { checkPage }, { RunWriter }] = await Promise.all([
    context.settings(),
    import('../../features/check/check-page.ts'),
    import('../../runtime/run-file.ts'),
  ]);
  const { seed = 1, wait, allowLoadWrites } = flags;
  const allTools = flags.allTools || settings.allowWrites;
  const urls = pagesOf(named, settings);
  const plan = { urls, seed, failOn: flags.failOn ?? settings.project.config.check?.failOn ?? 'error' };
  const options = {
    ...{ seed, allTools, allowLoadWrites, waitMs: wait, workers: flags.workers, calls: flags.calls },
    ...{ tools: flags.tool, rules: flags.rule, flags: siteFlags(context.flags) },
    checkFlags: words({ seed: flags.seed, wait, 'all-tools': allTools, 'allow-load-writes': allowLoadWrites }),
  };

  const file = await context.withHarness(settings, async (harness) => {
    // A mistyped URL ends the command before any page is checked.
    for (const url of urls) await harness.resolveUrl(url);
    const run = new RunWriter(settings.project.dir, { kind: 'check', command: context.argv, plan }, context.redactor);
    const progress = new Progress(urls.length, 'page');
    try {
      for (const url of urls) {
        const result = await checkPage(harness, url, options);
        run.browser(harness.browserInfo);
        run.result(result);
        progress.advance();
      }
      run.end();
    } catch (error) {
      const problem = context.signal.aborted ? interruptedError() : asProofError(error);
      run.end(problem);
      if (problem.exitCode === EXIT.usage || problem.cause || !harness.browserInfo) throw problem;
    } finally {
      progress.stop();
    }
    return run.file;
  });
  return finishRun(context, file, flags);
}

export const define: Define = (program, act) => {
  const command = program
    .command('check')
    .summary("find what is wrong with a page's tools; needs no config")
    .description(
      "Read each tool's declaration, then call it with inputs made from its schema. Every write is held back in the browser.",
    )
    .argument('[urls...]', "the pages (default: the config's check.urls, or its base URL)")
    .addOption(new Option('--fail-on <severity>', 'what exits 1 (default: error)').choices(['error', 'warning']))
    .option('--tool <name>', 'only this tool; repeatable', repeatable)
    .option('--rule <name>', 'only this rule; repeatable', ruleName)
    .option('--no-calls', 'read the declarations and call nothing')
    .option('--seed <n>', 'another number makes other inputs (default: 1)', wholeNumber(0))
    .option('--workers <n>', 'tools probed at once, each on its own page (default: 10)', wholeNumber(1, 64));
  addReportFlags(addProbingFlags(command))
    .addHelpText(
      'after',
      examples('check http://localhost:3000/', 'check ./dist/ --fail-on warning --reporter sarif=check.sarif'),
    )
    .action(act(check));
};

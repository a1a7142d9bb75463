import { Option } from 'commander';
import type { CheckOptions } from '../../api/check.ts';
import { type Define, examples, type Outcome } from '../command.ts';
import type { Context } from '../context.ts';
import { numberUpTo, repeatable, WORKERS_FLAG, wholeNumber } from '../flags.ts';
import { optionsOf } from '../operation.ts';
import { addProbingFlags, type ProbingFlags } from '../probing-flags.ts';
import { addReportFlags, type ReportFlags } from '../reporting.ts';

type Flags = ReportFlags &
  ProbingFlags &
  Pick<
    CheckOptions,
    'crawl' | 'maxPages' | 'minCoverage' | 'failOn' | 'calls' | 'seed' | 'workers' | 'baseline' | 'updateBaseline'
  > & {
    tool?: string[];
    rule?: string[];
    agent?: string[];
  };

async function run(
  context: Context,
  [urls]: [string[]],
  { tool, rule, agent, wait, ...flags }: Flags,
): Promise<Outcome> {
  const { check } = await import('../../api/check.ts');
  return check(urls, { ...optionsOf(context), ...flags, tools: tool, rules: rule, agents: agent, waitMs: wait });
}

export const define: Define = (program, act) => {
  const command = program
    .command('check')
    .summary("find what is wrong with a site's tools; needs no config")
    .description(
      "Read each tool's declaration, then call it with inputs made from its schema. Every write is blocked in the browser.",
    )
    .argument('[urls...]', "the pages (default: the config's check.urls, or its base URL)")
    .option('--crawl', "also check the site's other pages: links, routes, the sitemap")
    .option('--no-crawl', "stay on the named pages, whatever the config's check.crawl says")
    .option('--max-pages <n>', 'the most pages to crawl (default: 250 on loopback, otherwise 25)', wholeNumber(1))
    .option('--min-coverage <share>', 'exit 1 if a smaller share of the tools is exercised, like 0.9', numberUpTo(1))
    .addOption(new Option('--fail-on <severity>', 'what exits 1 (default: error)').choices(['error', 'warning']))
    .option('--baseline <file>', 'findings listed in this file pass; new and stale ones fail')
    .option('--update-baseline', "write this run's findings to the baseline file")
    .option('--tool <name>', 'only this tool; repeatable', repeatable)
    .option('--rule <name>', 'only this rule; repeatable', repeatable)
    .option('--agent <name>', 'exit 1 unless this agent works: chatgpt, brave, chrome; repeatable', repeatable)
    .option('--no-calls', 'read the declarations and call nothing')
    .option('--seed <n>', 'another number makes other inputs (default: 1)', wholeNumber(0))
    .option(
      WORKERS_FLAG,
      'tools probed at once, each on its own page (default: 3 per core; 2 off loopback)',
      wholeNumber(1, 64),
    );
  addReportFlags(addProbingFlags(command))
    .addHelpText(
      'after',
      examples('check http://localhost:3000/ --crawl', 'check ./dist/ --fail-on warning --reporter sarif=check.sarif'),
    )
    .action(act(run));
};

import { isAbsolute } from 'node:path';
import { agentProfiles } from '../../agents/profiles.ts';
import type { ExploreOptions } from '../../explore/options.ts';
import { withoutOrigin } from '../../model/routes.ts';
import type { PreparedRun } from '../../runtime/execute.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { Settings } from '../../runtime/settings.ts';
import { flagWords } from '../../runtime/site-flags.ts';
import { parseTarget } from '../../runtime/target.ts';
import { usageError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { BaselineChoices } from './baseline.ts';
import { checkSite } from './check-site.ts';
import type { CheckPlan, CheckResult } from './result.ts';
import { RULE_NAMES } from './rules.ts';

export interface CheckChoices extends Partial<Omit<ExploreOptions, 'onPage' | 'states'>>, BaselineChoices {
  /** Exit 1 if a smaller share of the tools is exercised. */
  minCoverage?: number;
  failOn?: CheckPlan['failOn'];
  /** Only these rules. */
  rules?: string[];
  /** Agents that must work, besides those of the config. */
  agents?: string[];
}

function ruleNamed(name: string, known: string[]): string {
  if (known.includes(name)) return name;
  throw usageError('usage', `No rule "${name}".${didYouMean(name, known)} Known: ${known.join(', ')}.`);
}

/** A path in the config starts at the config's folder, and the name of a page at the working directory. */
function fromConfig(written: string, dir: string): string {
  const target = parseTarget(written, dir, true);
  if (target.kind !== 'path' || dir === process.cwd()) return written;
  const path = displayPath(target.path);
  return (isAbsolute(path) ? path : `./${path}`) + target.suffix;
}

function pagesOf(named: string[], { project: { config, dir } }: Settings): string[] {
  const urls = named.length ? named : config.check?.urls?.map((url) => fromConfig(url, dir));
  if (urls?.length) return [...new Set(urls)];
  const base = config.baseUrl ?? config.servers?.[0]?.url;
  if (base === undefined) {
    throw usageError('missing_url', 'Name a page to check, like: webmcp-proof check http://localhost:3000/');
  }
  // A server's port is not known yet, so its page is named by its path.
  return [config.servers?.length ? withoutOrigin(base) : fromConfig(base, dir)];
}

export async function prepareCheck(
  harness: Harness,
  named: string[],
  choices: CheckChoices,
  siteFlags: string[],
): Promise<PreparedRun<CheckResult>> {
  const { settings } = harness;
  const { config, source } = settings.project;
  const plugins = config.check?.plugins && (await (await import('./plugins.ts')).loadPluginRules(settings.project));
  const ruleNames = [...RULE_NAMES, ...Object.keys(plugins ?? {})];
  const rules = choices.rules?.map((name) => ruleNamed(name, ruleNames));
  if (source && config.check)
    (await import('../../config/project/check.ts')).checkRuleNames(source.document, ruleNames);
  const { seed = 1, failOn = config.check?.failOn ?? 'error', waitMs, allowLoadWrites } = choices;
  const allTools = choices.allTools || settings.allowWrites;
  const checkFlags = flagWords({ seed: choices.seed, wait: waitMs, allTools: choices.allTools, allowLoadWrites });
  const profiles = agentProfiles(config.agents, choices.agents);
  const baseline =
    choices.baseline !== undefined || choices.updateBaseline
      ? await (await import('./baseline.ts')).openBaseline(choices, settings.redactor)
      : undefined;
  const urls = pagesOf(named, settings);
  // A mistyped URL ends the command before any page is checked.
  for (const url of urls) await harness.resolveUrl(url);
  const crawl = choices.crawl ?? config.check?.crawl ?? choices.maxPages !== undefined;
  const { maxPages = config.check?.maxPages, minCoverage = config.check?.minCoverage } = choices;
  // Without URLs, the config says what to check, and its states are part of that.
  const states = named.length ? undefined : Object.keys(config.states ?? {});
  const site = { crawl, maxPages, states };
  const options = { ...choices, ...site, seed, allTools, rules, plugins, profiles, flags: siteFlags, checkFlags };
  return {
    kind: 'check',
    plan: { urls, seed, failOn, minCoverage, plugins } satisfies CheckPlan,
    async execute(recorder) {
      recorder.expect(crawl ? 0 : urls.length, 'page');
      await checkSite(harness, urls, options, (result) => recorder.result(baseline?.apply(result) ?? result));
      await baseline?.save();
    },
  };
}

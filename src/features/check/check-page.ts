// Turns one page of the site map into its result.
import type { AgentProfile } from '../../agents/profile.ts';
import { auditProblem } from '../../explore/audit.ts';
import type { ExploreOptions } from '../../explore/options.ts';
import { allEnded } from '../../explore/scheduler.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import type { Harness } from '../../runtime/harness.ts';
import { parseTarget } from '../../runtime/target.ts';
import type { ProofError } from '../../util/errors.ts';
import { pageVerdicts } from './agents.ts';
import { checkedTool } from './checked-tool.ts';
import { failureOf } from './experiment.ts';
import { findingsOf } from './findings.ts';
import { locateFindings } from './locate.ts';
import type { CheckResult } from './result.ts';
import type { Issue, Rule } from './rule.ts';
import { RULES } from './rules.ts';

export interface CheckOptions extends Omit<ExploreOptions, 'onPage'> {
  rules?: string[];
  plugins?: Record<string, Rule>;
  profiles?: AgentProfile[];
  /** For the commands that reproduce findings; see FindingContext. */
  flags?: string[];
  checkFlags?: string[];
}

export const stored = ({ code, message, exitCode }: ProofError): CheckResult['problem'] => ({
  code,
  message,
  exitCode,
});

/** Whether a problem only leaves the page untested: a link may be a download, or lead to a page for other users. */
function isTolerated({ code, message }: ProofError, { foundOn, mayLackTools }: MappedPage): boolean {
  if (code === 'state_needs_write') return true;
  if (code === 'load_writes_held') return mayLackTools === true;
  return (
    foundOn !== undefined &&
    /ERR_(ABORTED|BLOCKED|FAILED|TOO_MANY_REDIRECTS|INVALID_AUTH)|answered 40[137]/.test(message)
  );
}

/** The issues of each rule's experiment, and a sentence for each experiment that could not run. */
async function runExperiments(
  harness: Harness,
  page: MappedPage,
  { rules, calls }: CheckOptions,
): Promise<{ experiments: Map<string, Issue[]>; failures: string[] }> {
  const [experiments, failures] = [new Map<string, Issue[]>(), [] as string[]];
  const chosen = Object.entries<Rule>(RULES).filter(([name]) => rules?.includes(name) ?? true);
  const runs = (calls === false || page.problem ? [] : chosen).map(([name, { experiment }]) =>
    experiment?.(page, harness).then(
      (issues) => experiments.set(name, issues),
      (error) => failures.push(`The rule ${name} could not run: ${failureOf(error)}`),
    ),
  );
  await allEnded(runs.flatMap((run) => run ?? []));
  return { experiments, failures: failures.sort() };
}

/** `start` is the page that the user named on this page's site. */
export async function checkPage(
  harness: Harness,
  page: MappedPage,
  start: string,
  options: CheckOptions,
): Promise<CheckResult> {
  const { name, url, state, foundOn, redirectedTo, index } = page;
  const { config } = harness.settings.project;
  const { rules, tools, plugins, flags = [], checkFlags = [] } = options;
  const startedAt = performance.now();
  const { experiments, failures } = await runExperiments(harness, page, options);

  const target = parseTarget(start, process.cwd(), Boolean(config.baseUrl ?? config.servers?.length));
  const served = target.kind === 'path' ? target.path : undefined;
  // A discovered page of a served folder need not be a file of its own.
  const rerun = foundOn !== undefined && served ? [start, '--crawl'] : undefined;
  const context = { written: name, url, rerun, state, config: config.check, rules, tools, plugins, flags, checkFlags };
  const wasOpened = !page.problem || page.subjects.length > 0;
  const findings = (wasOpened ? findingsOf(page, { ...context, experiments }) : []).filter(
    ({ rule }) => rule !== 'no-tools' || !page.mayLackTools,
  );

  // Where a tool may be on any page, the run as a whole says that it is missing.
  const problem = auditProblem(page, page.mayLackTools === undefined ? tools : []);
  const tolerated = problem && isTolerated(problem, page);
  const subjects = page.subjects.filter(
    ({ tool, observations, gaps, coveredOn }) =>
      // Without calls or gaps it is another version of a tool, which was only read.
      (tools?.includes(tool.name) ?? true) && (observations.length || gaps.length) && !coveredOn,
  );
  const pageGaps = [
    ...(tolerated ? [problem.message] : []),
    ...(page.needsLogin
      ? [`It redirects to a log-in at ${redirectedTo}. Add "login" steps to the config, or pass --storage-state.`]
      : []),
    ...page.diagnostics.flatMap(({ code, message }) => (code === 'too_many_tools' ? [message] : [])),
    ...failures,
  ];
  return {
    url: name,
    index,
    state,
    foundOn,
    redirectedTo,
    catalog: [...new Set([...page.catalog, ...page.subjects.map(({ tool }) => tool)].map((tool) => tool.name))],
    tools: subjects.map((subject) => checkedTool(subject, page, harness.settings.redactor)),
    findings: await locateFindings(harness, findings, { url, served }),
    notTested: [
      ...pageGaps.map((reason) => ({ tool: null, url: name, reason })),
      ...subjects.flatMap(({ tool, gaps }) => gaps.map((reason) => ({ tool: tool.name, url: name, reason }))),
    ],
    // A page that need not have tools gives an agent nothing to do.
    ...(wasOpened &&
      !(page.mayLackTools && !page.catalog.length) && { agents: pageVerdicts(options.profiles ?? [], page) }),
    durationMs: page.durationMs + Math.round(performance.now() - startedAt),
    ...(problem && !tolerated && { problem: stored(problem) }),
  };
}

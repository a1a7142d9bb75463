import { agentsOf } from '../../agents/combine.ts';
import { agentCases, agentsProblem, agentsText, agentTables } from '../../agents/view.ts';
import { type ReportCase, type RuleReport, type RunView, SEVERITIES, type Severity } from '../../model/view.ts';
import { checkError, environmentError, ProofError, worstProblem } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import type { Style } from '../../util/style.ts';
import { duration, indent, listOf, oneLine, plural } from '../../util/text.ts';
import { baselineText, staleCases, staleProblem } from './baseline-view.ts';
import { coverageOf, coverageProblem, coverageText, gapCounts, skippedPagesOf, skippedText } from './coverage-view.ts';
import type { CheckResult, CheckRun, Finding, NotTested } from './result.ts';
import { checkSection } from './section.ts';

const MARKS = { error: ['✗', 'red'], warning: ['!', 'yellow'], info: ['·', 'cyan'] } as const;

/** The visited pages in the order of their discovery, then those of the plan that were never reached. */
function checkedPages({ plan, results }: CheckRun): CheckResult[] {
  const { code, message, exitCode } = environmentError('not_run', 'The run ended before this page was checked.');
  const unreached = plan.urls
    .filter((url) => !results.some((result) => result.url === url && !result.state))
    .map((url) => ({
      url,
      tools: [],
      findings: [],
      notTested: [],
      durationMs: 0,
      problem: { code, message, exitCode },
    }));
  return [...results.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)), ...unreached];
}

const titleOf = ({ url, state }: CheckResult): string => (state ? `${url} (state: ${state})` : url);

const fails = ({ plan }: CheckRun, { severity, known }: Finding): boolean =>
  !known && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(plan.failOn);

function summaryOf(
  run: CheckRun,
): Record<Severity | 'tools' | 'calls' | 'notTested' | 'pages' | 'skippedPages', number> {
  const findings = run.results.flatMap((page) => page.findings).filter(({ known }) => !known);
  const tools = run.results.flatMap((page) => page.tools);
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  return {
    error: count('error'),
    warning: count('warning'),
    info: count('info'),
    notTested: run.results.flatMap((page) => page.notTested).length,
    pages: run.results.length,
    skippedPages: skippedPagesOf(run).length,
    tools: tools.length,
    calls: tools.reduce((sum, { calls }) => sum + calls, 0),
  };
}

const placeOf = ({ source }: Finding): string =>
  source ? `${source.file ?? source.url}:${source.line}:${source.column}` : '';

function findingDetails({ message, evidence, fix, reproduce }: Finding, dim = (text: string): string => text): string {
  return [
    oneLine(message),
    ...evidence.map((line) => `  ${dim(oneLine(line))}`),
    `Fix: ${oneLine(fix)}`,
    dim(`Run it again: ${oneLine(reproduce)}`),
  ].join('\n');
}

function findingText(finding: Finding, style: Style): string {
  const [mark, colour] = MARKS[finding.severity];
  const head = [
    style[colour](`${mark} ${finding.severity}`),
    style.bold(oneLine(finding.tool ?? 'the page')),
    finding.rule,
    style.dim(oneLine(placeOf(finding))),
  ];
  return `${head.join('  ').trimEnd()}\n${indent(findingDetails(finding, style.dim))}`;
}

/** One fault in a shared hook is found once for each tool, so findings that read alike are explained once. */
function findingsText(findings: Finding[], style: Style): string[] {
  const wording = ({ rule, severity, message, evidence, fix }: Finding): string =>
    JSON.stringify([rule, severity, message, evidence, fix]);
  return groupBy(findings, wording).map(([, [first, ...others]]) => {
    const lines = others.map((other) =>
      indent(
        `Also in ${style.bold(oneLine(other.tool ?? 'the page'))}  ${style.dim(oneLine(placeOf(other)))}`.trimEnd(),
      ),
    );
    return [findingText(first, style), ...lines].join('\n');
  });
}

function notTestedText(entries: NotTested[], style: Style): string {
  const lines = groupBy(entries, ({ reason }) => reason).map(([reason, own]) =>
    oneLine(`- ${listOf(own.map(({ tool }) => tool ?? 'the page'))}: ${reason}`),
  );
  return `${style.bold('Not tested')}\n${lines.join('\n')}`;
}

/** The exercised tools that have neither a gap nor a finding. A shared tool's finding may be on another page. */
function cleanTools(run: CheckRun, { tools, findings, notTested }: CheckResult): CheckResult['tools'] {
  const isShared = run.results.some(({ foundOn, state }) => foundOn ?? state);
  const found = isShared ? run.results.flatMap((page) => page.findings) : findings;
  const named = new Set([...found, ...notTested].map(({ tool }) => tool));
  return tools.filter(
    ({ name, calls, coverage = 'exercised' }) => calls && coverage === 'exercised' && !named.has(name),
  );
}

/** Empty for a page with nothing to say, as most pages of a crawl are. */
function pageText(run: CheckRun, page: CheckResult, style: Style): string {
  const clean = [...new Set(cleanTools(run, page).map(({ name }) => name))];
  const parts = [
    ...findingsText(
      page.findings.filter(({ known }) => !known),
      style,
    ),
    baselineText(page, style),
    page.notTested.length && notTestedText(page.notTested, style),
    clean.length && `${style.green('✓')} Nothing found in ${oneLine(listOf(clean))}`,
    page.problem && `${style.red('✗')} ${oneLine(page.problem.message)}`,
  ].filter(Boolean);
  const redirect = page.redirectedTo ? style.dim(` → ${oneLine(page.redirectedTo)}`) : '';
  return parts.length ? [style.bold(oneLine(titleOf(page))) + redirect, ...parts].join('\n\n') : '';
}

function casesOf(run: CheckRun, page: CheckResult): ReportCase[] {
  const base = { group: titleOf(page), durationMs: 0 };
  const found = page.findings.map((finding): ReportCase => {
    const name = `${finding.tool ?? 'the page'}: ${finding.rule}`;
    const { source, severity, evidence, fix, reproduce } = finding;
    return {
      ...base,
      name: fails(run, finding) ? name : `${name} (${finding.known ? 'in the baseline' : finding.severity})`,
      status: fails(run, finding) ? 'failed' : 'passed',
      message: finding.message,
      details: findingDetails(finding),
      finding: { severity, source: placeOf(finding) || undefined, page: page.url, evidence, fix, repeat: reproduce },
      ...(source?.file && {
        location: { file: source.file, line: source.line, column: source.column, length: 1, excerpt: [] },
      }),
    };
  });
  const cases: ReportCase[] = [
    ...found,
    ...staleCases(run, page),
    ...cleanTools(run, page).map(({ name, durationMs }) => ({ ...base, name, durationMs, status: 'passed' as const })),
    ...page.notTested.map(({ tool, reason }) => ({
      ...base,
      name: `${tool ?? 'the page'}: not tested in full`,
      status: 'skipped' as const,
      message: reason,
    })),
  ];
  if (page.problem) cases.push({ ...base, name: 'the page', status: 'error', message: page.problem.message });
  return cases;
}

async function ruleReport(run: CheckRun): Promise<RuleReport> {
  const { RULES } = await import('./rules.ts');
  const pages = checkedPages(run);
  return {
    rules: Object.entries({ ...RULES, ...run.plan.plugins }).map(([id, rule]) => ({ id, ...rule })),
    findings: pages
      .flatMap(({ findings }) => findings)
      .map(({ rule, severity, tool, url, source, message, evidence, fix, reproduce }) => ({
        rule,
        severity,
        tool,
        message: [tool ? `${tool}: ${message}` : message, ...evidence, `Fix: ${fix}`].join('\n'),
        place: source?.file ?? (source?.url || url),
        position: source,
        // The same finding on another port is the same finding.
        identity: JSON.stringify([rule, tool, url.replace(/^\w+:\/\/[^/]*/, '')]),
        properties: { url, reproduce },
      })),
    notes: pages.flatMap(({ url, notTested, problem }) => [
      ...notTested.map(({ tool, reason }) => ({
        severity: 'info' as const,
        message: `Not tested: ${tool ?? url}: ${reason}`,
      })),
      ...(problem ? [{ severity: 'error' as const, message: `${url}: ${problem.message}` }] : []),
    ]),
  };
}

export const view: RunView<CheckRun> = {
  noun: 'check',
  title: () => 'Audit',

  data: (run) => ({
    findings: checkedPages(run).flatMap((page) => page.findings),
    notTested: checkedPages(run).flatMap((page) => page.notTested),
    stale: run.results.flatMap((page) => page.stale ?? []),
    tools: checkedPages(run).flatMap((page) => page.tools),
    pages: checkedPages(run).map(({ url, state, foundOn, redirectedTo, catalog, durationMs, problem }) => ({
      url,
      state,
      foundOn,
      redirectedTo,
      tools: catalog,
      durationMs,
      problem,
    })),
    skippedPages: skippedPagesOf(run),
    agents: agentsOf(run),
    summary: { ...coverageOf(run), ...summaryOf(run) },
    seed: run.plan.seed,
  }),

  terminal(run, style) {
    if (!run.results.length) return '';
    const { error, warning, info, pages: visited, calls } = summaryOf(run);
    const counts = [
      coverageText(run),
      error ? style.red(plural(error, 'error')) : plural(0, 'error'),
      warning ? style.yellow(plural(warning, 'warning')) : plural(0, 'warning'),
      info && `${info} info`,
      ...gapCounts(run),
    ];
    const time = run.end ? `, ${duration(Date.parse(run.end.endedAt) - Date.parse(run.startedAt))}` : '';
    const work = `${plural(visited, 'page')}, ${plural(calls, 'call')} with writes blocked${time}`;
    const pages = [...checkedPages(run).map((page) => pageText(run, page, style)), skippedText(run, style)].filter(
      Boolean,
    );
    const tooLow = coverageProblem(run);
    if (tooLow) pages.push(`${style.red('✗')} ${oneLine(tooLow.message)}`);
    const agents = agentsOf(run);
    if (agents.length) pages.push(agentsText(agents, style, run.results.length > 1));
    return [...pages, `${counts.filter(Boolean).join(', ')} ${style.dim(`(${work})`)}`].join('\n\n');
  },

  cases: (run) => [...checkedPages(run).flatMap((page) => casesOf(run, page)), ...agentCases(agentsOf(run))],

  problem(run) {
    const failing = run.results.flatMap((page) => page.findings).filter((finding) => fails(run, finding));
    const names = failing.map(({ rule, tool }) => (tool ? `${rule} in ${tool}` : rule));
    const noun = run.plan.failOn === 'error' ? 'error' : 'problem';
    const found = checkError('check_failed', `Found ${plural(failing.length, noun)}: ${listOf(names, 5)}.`);
    return worstProblem([
      failing.length ? found : undefined,
      agentsProblem(agentsOf(run)),
      staleProblem(run),
      coverageProblem(run),
      ...checkedPages(run).map(
        ({ problem }) => problem && new ProofError(problem.code, problem.message, problem.exitCode),
      ),
    ]);
  },

  section: checkSection,
  tables: (run) => agentTables(agentsOf(run)),
  rules: ruleReport,
  // It probes tools with their writes blocked, and expects no answer in particular.
  observations: () => ({ live: false, tests: false, statuses: [], calls: () => [], toolsSeen: [] }),
  shards: undefined,
};

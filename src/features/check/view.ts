import { agentsOf } from '../../agents/combine.ts';
import { agentCases, agentsProblem, agentsText, agentTables } from '../../agents/view.ts';
import { type ReportCase, type RuleReport, type RunView, SEVERITIES, type Severity } from '../../model/view.ts';
import { checkError, environmentError, ProofError, worstProblem } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import type { Style } from '../../util/style.ts';
import { duration, indent, listOf, oneLine, plural } from '../../util/text.ts';
import { baselineText, staleCases, staleProblem } from './baseline-view.ts';
import type { CheckResult, CheckRun, Finding, NotTested } from './result.ts';
import { checkSection } from './section.ts';

const MARKS = { error: ['✗', 'red'], warning: ['!', 'yellow'], info: ['·', 'cyan'] } as const;

/** Every page of the plan; one that was never reached has a problem. */
function checkedPages({ plan, results }: CheckRun): CheckResult[] {
  return plan.urls.map((url) => {
    const { code, message, exitCode } = environmentError('not_run', 'The run ended before this page was checked.');
    const unreached = { url, tools: [], findings: [], notTested: [], durationMs: 0 };
    return results.find((result) => result.url === url) ?? { ...unreached, problem: { code, message, exitCode } };
  });
}

const fails = ({ plan }: CheckRun, { severity, known }: Finding): boolean =>
  !known && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(plan.failOn);

function summaryOf(run: CheckRun): Record<Severity | 'tools' | 'calls' | 'notTested', number> {
  const findings = run.results.flatMap((page) => page.findings).filter(({ known }) => !known);
  const tools = run.results.flatMap((page) => page.tools);
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  return {
    error: count('error'),
    warning: count('warning'),
    info: count('info'),
    notTested: run.results.flatMap((page) => page.notTested).length,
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

function notTestedText(entries: NotTested[], style: Style): string {
  const lines = groupBy(entries, ({ reason }) => reason).map(([reason, own]) =>
    oneLine(`- ${listOf(own.map(({ tool }) => tool ?? 'the page'))}: ${reason}`),
  );
  return `${style.bold('Not tested')}\n${lines.join('\n')}`;
}

/** The tools that were called and have neither a finding nor a gap. */
function cleanTools({ tools, findings, notTested }: CheckResult): CheckResult['tools'] {
  const named = new Set([...findings, ...notTested].map(({ tool }) => tool));
  return tools.filter(({ name, calls }) => calls && !named.has(name));
}

function pageText(page: CheckResult, style: Style): string {
  const clean = [...new Set(cleanTools(page).map(({ name }) => name))];
  return [
    style.bold(oneLine(page.url)),
    ...page.findings.filter(({ known }) => !known).map((finding) => findingText(finding, style)),
    baselineText(page, style),
    page.notTested.length && notTestedText(page.notTested, style),
    clean.length && `${style.green('✓')} Nothing found in ${oneLine(listOf(clean))}`,
    page.problem && `${style.red('✗')} ${oneLine(page.problem.message)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function casesOf(run: CheckRun, page: CheckResult): ReportCase[] {
  const base = { group: page.url, durationMs: 0 };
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
    ...cleanTools(page).map(({ name, durationMs }) => ({ ...base, name, durationMs, status: 'passed' as const })),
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
    findings: run.results.flatMap((page) => page.findings),
    notTested: run.results.flatMap((page) => page.notTested),
    stale: run.results.flatMap((page) => page.stale ?? []),
    tools: run.results.flatMap((page) => page.tools),
    pages: checkedPages(run).map(({ url, durationMs, problem }) => ({ url, durationMs, problem })),
    agents: agentsOf(run),
    summary: summaryOf(run),
    seed: run.plan.seed,
  }),

  terminal(run, style) {
    if (!run.results.length) return '';
    const { error, warning, info, notTested, tools, calls } = summaryOf(run);
    const counts = [
      error ? style.red(plural(error, 'error')) : plural(0, 'error'),
      warning ? style.yellow(plural(warning, 'warning')) : plural(0, 'warning'),
      info && `${info} info`,
      notTested && `${notTested} not tested`,
    ];
    const time = duration(run.results.reduce((sum, { durationMs }) => sum + durationMs, 0));
    const work = `${plural(tools, 'tool')}, ${plural(calls, 'call')} with writes blocked, ${time}`;
    const pages = checkedPages(run).map((page) => pageText(page, style));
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

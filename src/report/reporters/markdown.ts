import type { Evidence } from '../../features/evidence/index.ts';
import {
  allGates,
  describeLevel,
  describeTests,
  gateMs,
  headlinesOf,
  LEVEL_MEANINGS,
} from '../../features/evidence/index.ts';
import { countStatuses, runCases, stopProblem } from '../../model/run-verdict.ts';
import type { ReportCase, Table } from '../../model/view.ts';
import { duration, oneLine, plural, printable, spoken, truncate } from '../../util/text.ts';
import { overviewOf } from '../overview.ts';
import type { Render } from '../render.ts';

// With these, a summary stays far below the 1 MiB that GitHub takes for a step.
const MOST_FAILURES = 20;
const MOST_ROWS = 50;
const MARKS = { passed: '✅', failed: '❌', error: '⚠️', blocked: '⚠️', skipped: '➖', not_run: '➖', not_tested: '➖' };

/** Text that stays text. The word joiner keeps it from becoming a link or a mention. */
function plain(text: string): string {
  return truncate(oneLine(text), 300)
    .replace(/[\\`*_[\]<>&|~#!$]/g, '\\$&')
    .replace(/@|:(?=\/\/)|www(?=\.)|#/gi, '$&&#8288;');
}

function fenced(text: string): string {
  const content = truncate(printable(text), 1_500);
  const fence = '`'.repeat(Math.max(3, ...(content.match(/`+/g) ?? []).map(({ length }) => length + 1)));
  return `${fence}text\n${content}\n${fence}`;
}

const more = (count: number): string[] => (count > 0 ? [`And ${count.toLocaleString('en-US')} more.`] : []);

/** The cells are Markdown already. */
function table(head: string[], rows: (string | number)[][]): string[] {
  if (!rows.length) return [];
  const lines = [head, head.map(() => '---'), ...rows.slice(0, MOST_ROWS)].map((cells) => `| ${cells.join(' | ')} |`);
  return [lines.join('\n'), ...more(rows.length - MOST_ROWS)];
}

const marked = (status: keyof typeof MARKS): string => `${MARKS[status]} ${spoken(status)}`;

function failure({ status, name, group, message, details }: ReportCase): string {
  return `### ${MARKS[status]} ${plain(name)} (${plain(group)})\n\n${fenced(details ?? message ?? status)}`;
}

function evidenceBlocks(evidence: Evidence): string[] {
  const { evidenceLevel: level, tools, limitations } = evidence;
  const gates = allGates(evidence).map((gate) => {
    const [ms, remark] = [gateMs(gate), gate.reason ?? (gate.tests ? describeTests(gate.tests) : '')];
    return [plain(gate.name), marked(gate.status), ms === undefined ? '' : duration(ms), plain(remark)];
  });
  return [
    `**Level ${describeLevel(evidence)}**: ${LEVEL_MEANINGS[level]}`,
    ...table(
      ['Light', 'Status', 'Seen'],
      headlinesOf(evidence).map(({ title, status, detail }) => [title, marked(status), plain(detail)]),
    ),
    ...table(['Gate', 'Status', 'Time', 'Remark'], gates),
    ...table(
      ['Tool', 'Level', 'Called in a browser', 'Used by a model'],
      tools.map((tool) => [
        plain(tool.name),
        tool.evidenceLevel,
        marked(tool.webmcp_capability),
        marked(tool.agent_invocation),
      ]),
    ),
    ...(limitations.length ? ['**Not shown**', limitations.map((line) => `- ${plain(line)}`).join('\n')] : []),
  ];
}

function figures({ head, rows }: Table): string[] {
  const lines = rows.map(({ status, cells: [first = '', ...rest] }) => [
    `${MARKS[status]} ${plain(first)}`,
    ...rest.map(plain),
  ]);
  return table(head, lines);
}

export const render: Render = (runs, { evidence: shown, ...strictness }) => {
  const { status, headline, facts } = overviewOf(runs, strictness, shown);
  const each = runs.map((run) => ({ run, cases: runCases(run, strictness) }));
  const cases = each.flatMap((one) => one.cases);
  const bad = ['failed', 'error'].flatMap((wanted) => cases.filter((one) => one.status === wanted));
  const skipped = cases.filter((one) => one.status === 'skipped');
  const totals = each.map(({ run, cases: own }) => [plain(run.view.title(run)), ...Object.values(countStatuses(own))]);
  const warnings = [shown?.edits, ...runs.map((run) => stopProblem(run)?.message)];
  const blocks = [
    `<!-- webmcp-proof summary, format 1 -->\n## ${MARKS[status]} ${plain(headline)}`,
    facts.map(plain).join(' · '),
    ...warnings.flatMap((warning) => (warning ? [`${MARKS.error} ${plain(warning)}`] : [])),
    ...(shown ? evidenceBlocks(shown.evidence) : []),
    ...table(['Run', 'Passed', 'Failed', 'Could not run', 'Skipped'], totals),
    ...bad.slice(0, MOST_FAILURES).map(failure),
    ...more(bad.length - MOST_FAILURES),
    ...runs.flatMap((run) => run.view.tables(run).flatMap(figures)),
    ...table(
      [plural(skipped.length, 'skip'), 'Why'],
      skipped.map(({ name, message }) => [plain(name), plain(message ?? '')]),
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
};

import type { Evidence } from '../../features/evidence/index.ts';
import {
  allGates,
  describeLevel,
  describeTests,
  gateMs,
  headlinesOf,
  LEVEL_MEANINGS,
} from '../../features/evidence/index.ts';
import { countTallies, runCases, stopProblem, tallyOf } from '../../model/run-verdict.ts';
import type { Tally } from '../../model/section.ts';
import type { ReportCase, Table, ViewedRun } from '../../model/view.ts';
import { duration, forProject, oneLine, plural, printable, spoken, truncate } from '../../util/text.ts';
import { overviewOf, runLabel } from '../overview.ts';
import type { Render } from '../render.ts';

// With these, a summary stays far below the 1 MiB that GitHub takes for a step.
const MOST_FAILURES = 20;
const MOST_ROWS = 50;
const MARKS = { passed: '✅', failed: '❌', error: '⚠️', blocked: '⚠️', skipped: '➖', not_run: '➖', not_tested: '➖' };
const COLUMNS = {
  passed: 'Passed',
  failed: 'Failed',
  error: 'Could not run',
  skipped: 'Skipped',
  warning: 'Warnings',
  info: 'Info',
};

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

const REPEAT = /^ *Run it again: (webmcp-proof .*)$/m;

/** The command comes first, where a long output cannot cut it off. */
function failure({ status, name, group, message, details = message ?? status, finding }: ReportCase): string {
  const [line = '', command] = REPEAT.exec(details) ?? [];
  const text = [command && `$ ${forProject(command)}`, details.replace(line, '').trimEnd()]
    .filter(Boolean)
    .join('\n\n');
  return `### ${MARKS[status]} ${plain(name)} (${plain(finding?.source ?? group)})\n\n${fenced(text)}`;
}

function findingTable(cases: ReportCase[]): string[] {
  const rows = ['warning', 'info'].flatMap((wanted) =>
    cases
      .filter((each) => tallyOf(each) === wanted)
      .map(({ name, group, message = '', finding }) =>
        [name, finding?.source ?? group, message, finding?.fix ?? ''].map(plain),
      ),
  );
  return table(['Finding', 'Where', 'What', 'Fix'], rows);
}

function totalsTable(runs: ViewedRun[], cases: ReportCase[][]): string[] {
  const counts = cases.map(countTallies);
  const columns = (Object.keys(COLUMNS) as Tally[]).filter(
    (key) => (key !== 'warning' && key !== 'info') || counts.some((count) => count[key]),
  );
  const rows = runs.map((run, at) => {
    const { title, time } = runLabel(run, runs);
    return [plain(time ? `${title}, ${time}` : title), ...columns.map((key) => counts[at]?.[key] ?? 0)];
  });
  return table(['Run', ...columns.map((key) => COLUMNS[key])], rows);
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
  const each = runs.map((run) => runCases(run, strictness));
  const cases = each.flat();
  const bad = ['failed', 'error'].flatMap((wanted) => cases.filter((one) => one.status === wanted));
  const skipped = cases.filter((one) => one.status === 'skipped');
  const warnings = [shown?.edits, ...runs.map((run) => stopProblem(run)?.message)];
  const blocks = [
    `<!-- webmcp-proof summary, format 1 -->\n## ${MARKS[status]} ${plain(headline)}`,
    facts.map(plain).join(' · '),
    ...warnings.flatMap((warning) => (warning ? [`${MARKS.error} ${plain(warning)}`] : [])),
    ...(shown ? evidenceBlocks(shown.evidence) : []),
    ...totalsTable(runs, each),
    ...bad.slice(0, MOST_FAILURES).map(failure),
    ...more(bad.length - MOST_FAILURES),
    ...findingTable(cases),
    ...runs.flatMap((run) => run.view.tables(run).flatMap(figures)),
    ...table(
      [plural(skipped.length, 'skip'), 'Why'],
      skipped.map(({ name, message }) => [plain(name), plain(message ?? '')]),
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
};

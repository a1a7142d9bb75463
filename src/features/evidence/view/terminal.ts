import { describeBrowser } from '../../../model/calls.ts';
import { groupBy } from '../../../util/group.ts';
import { compareText } from '../../../util/json.ts';
import type { Style } from '../../../util/style.ts';
import { duration, listOf, oneLine, spoken } from '../../../util/text.ts';
import type { CheckOptions, CheckResult } from '../check.ts';
import type { Axis, Evidence, GateRecord } from '../format.ts';
import {
  allGates,
  describeCommit,
  describeLevel,
  describeTests,
  gateMs,
  headlinesOf,
  LEVEL_MEANINGS,
} from './words.ts';

type Status = Axis | GateRecord['status'];

const MARKS = {
  passed: ['✓', 'green'],
  failed: ['✗', 'red'],
  blocked: ['!', 'yellow'],
  not_run: ['–', 'dim'],
  not_tested: ['–', 'dim'],
} as const;

/** Rows of a mark, a name, a status and a remark, in columns. */
function table(rows: { name: string; status: Status; detail: string }[], style: Style): string {
  const nameWidth = Math.max(...rows.map(({ name }) => oneLine(name).length));
  const statusWidth = Math.max(...rows.map(({ status }) => status.length));
  const lines = rows.map(({ name, status, detail }) => {
    const [mark, colour] = MARKS[status];
    const word = style[colour](detail ? spoken(status).padEnd(statusWidth) : spoken(status));
    return `${style[colour](mark)} ${oneLine(name).padEnd(nameWidth)}  ${word}  ${oneLine(detail)}`.trimEnd();
  });
  return lines.join('\n');
}

function gateDetail(gate: GateRecord): string {
  const ms = gateMs(gate);
  return [ms !== undefined && duration(ms), gate.tests && describeTests(gate.tests)].filter(Boolean).join(', ');
}

const levelLine = (evidence: Evidence, emphasize: (text: string) => string = String): string =>
  `${emphasize(`Level ${describeLevel(evidence)}`)}: ${LEVEL_MEANINGS[evidence.evidenceLevel]} (${describeCommit(evidence)})`;

/** The closing summary. */
export function renderEvidence(evidence: Evidence, style: Style): string {
  const { tools, limitations, browsers, models } = evidence;
  const gates = allGates(evidence).map((gate) => ({ ...gate, detail: gateDetail(gate) }));
  const headlines = headlinesOf(evidence).map((headline) => ({ ...headline, name: headline.title }));
  const byLevel = groupBy(tools, (tool) => tool.evidenceLevel).sort(([a], [b]) => compareText(b, a));
  const facts = [
    ...byLevel.map(([level, group]) => `Tools at ${level}: ${group.map(({ name }) => name).join(', ')}`),
    ...browsers.map((browser) => `Browser: ${describeBrowser(browser)}`),
    ...models.map(({ name, endpoint }) => `Model: ${name} at ${endpoint}`),
  ];
  return [
    table(gates, style),
    table(headlines, style),
    [levelLine(evidence, style.bold), ...facts.map(oneLine)].join('\n'),
    limitations.length > 0 && `Not shown:\n${limitations.map((line) => `  - ${oneLine(line)}`).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What `evidence check` prints when it finds no objection. */
export function renderValid(
  evidence: Evidence,
  checked: CheckResult,
  { ref, site }: CheckOptions,
  style: Style,
): string {
  const lines = [
    levelLine(evidence),
    ...headlinesOf(evidence).map(({ title, status }) => `${title}: ${spoken(status)}`),
    ...(site ? [`The site is at ${site.version}`] : []),
    ...(checked.untracked.length ? [`Not compared, because they are untracked: ${listOf(checked.untracked, 5)}`] : []),
  ];
  const heading = oneLine(`The evidence holds for ${ref ?? 'HEAD'} (${checked.commit?.slice(0, 12)}).`);
  return [`${style.green('✓')} ${heading}`, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n');
}

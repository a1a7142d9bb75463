import { describeBrowser } from '../../../model/calls.ts';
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

/** The closing summary. */
export function renderEvidence(evidence: Evidence, style: Style): string {
  const { evidenceLevel: level, tools, limitations, browsers, models } = evidence;
  const gates = allGates(evidence).map((gate) => ({ ...gate, detail: gateDetail(gate) }));
  const headlines = headlinesOf(evidence).map((headline) => ({ ...headline, name: headline.title }));
  const byLevel = [...new Set(tools.map((tool) => tool.evidenceLevel))].sort().reverse();
  const facts = [
    ...byLevel.map((each) => {
      const names = tools.filter((tool) => tool.evidenceLevel === each).map(({ name }) => name);
      return `Tools at ${each}: ${names.join(', ')}`;
    }),
    ...browsers.map((browser) => `Browser: ${describeBrowser(browser)}`),
    ...models.map(({ name, endpoint }) => `Model: ${name} at ${endpoint}`),
  ];
  return [
    table(gates, style),
    table(headlines, style),
    [
      `${style.bold(`Level ${describeLevel(evidence)}`)}: ${LEVEL_MEANINGS[level]} (${describeCommit(evidence)})`,
      ...facts.map(oneLine),
    ].join('\n'),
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
    `Level ${describeLevel(evidence)}: ${LEVEL_MEANINGS[evidence.evidenceLevel]} (${describeCommit(evidence)})`,
    ...headlinesOf(evidence).map(({ title, status }) => `${title}: ${spoken(status)}`),
    ...(site ? [`The site is at ${site.version}`] : []),
    ...(checked.untracked.length ? [`Not compared, because they are untracked: ${listOf(checked.untracked, 5)}`] : []),
  ];
  const heading = oneLine(`The evidence holds for ${ref ?? 'HEAD'} (${checked.commit?.slice(0, 12)}).`);
  return [`${style.green('✓')} ${heading}`, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n');
}

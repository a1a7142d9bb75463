// Verdicts as the reporters show them.
import type { AgentBudget, AgentReason, AgentVerdict, Sourced } from '../model/agents.ts';
import type { ShownAgent } from '../model/section.ts';
import type { ReportCase, Table } from '../model/view.ts';
import { checkError, type ProofError } from '../util/errors.ts';
import { groupBy } from '../util/group.ts';
import type { Style } from '../util/style.ts';
import { indent, listOf, oneLine, spoken } from '../util/text.ts';
import { isEmptyPage } from './combine.ts';

const MARKS = { works: ['✓', 'green'], degraded: ['!', 'yellow'], blocked: ['✗', 'red'] } as const;
const REASONS_SHOWN = 4;
const BUDGETS_SHOWN = 3;

const fails = ({ required, verdict }: AgentVerdict): boolean => required && verdict !== 'works';
const share = ({ used, max }: AgentBudget): number => used / (max || 1);
const number = (value: number): string => value.toLocaleString('en-US');

/** The budgets that are nearest to their limits, each with how the limit is known. */
function budgetsText({ budgets }: AgentVerdict): string {
  const nearest = groupBy(
    budgets.toSorted((a, b) => share(b) - share(a)),
    ({ label }) => label,
  ).map(([, [first]]) => first);
  return groupBy(nearest.slice(0, BUDGETS_SHOWN), ({ source }) => source)
    .map(([source, own]) => {
      const uses = own.map(({ label, used, max }) => `${label} ${number(used)}/${number(max)}`);
      return `${uses.join(', ')} (${spoken(source)})`;
    })
    .join('; ');
}

const sourceText = ({ source, reference }: Sourced): string => `${spoken(source)}: ${reference}`;

/** Tools with the same problem share a line. `places` adds the page or test, for a run that has several. */
function groupedReasons({ reasons }: AgentVerdict, places = false): (AgentReason & { text: string })[] {
  return groupBy(reasons, ({ message }) => message).map(([message, own]) => {
    const tools = own.flatMap(({ tool }) => tool ?? []);
    const place = places ? ` Seen in: ${own[0].where}` : '';
    return { ...own[0], text: `${tools.length ? `${listOf(tools, 5)}: ` : ''}${message}${place}` };
  });
}

function reasonLines(
  agent: AgentVerdict,
  places: boolean,
  most: number,
  dim = (text: string): string => text,
): string[] {
  const reasons = groupedReasons(agent, places);
  const lines = groupBy(reasons.slice(0, most), sourceText).flatMap(([source, own]) => [
    ...groupBy(own, ({ fix }) => fix).flatMap(([fix, same]) => [
      ...same.map(({ text }) => oneLine(text)),
      `  Fix: ${oneLine(fix)}`,
    ]),
    dim(`  Source, ${oneLine(source)}`),
  ]);
  return reasons.length > most ? [...lines, dim(`${reasons.length - most} more, which --json lists.`)] : lines;
}

/** A cause that is no agent's own, such as the old API, is spelled out under the first agent only. */
function withoutRepeats(agent: AgentVerdict, earlier: AgentVerdict[]): { own: AgentVerdict; sameAs: string[] } {
  const firstWith = ({ tool, message, limit }: AgentReason): string | undefined =>
    earlier.find(({ reasons }) => !limit && reasons.some((each) => each.tool === tool && each.message === message))
      ?.title;
  const sameAs = groupBy(agent.reasons.filter(firstWith), (reason) => firstWith(reason) ?? '').map(([title, same]) => {
    const tools = same.map(({ tool }) => tool ?? 'the page');
    return oneLine(`${listOf(tools, 5)}: As for ${title}.`);
  });
  return { own: { ...agent, reasons: agent.reasons.filter((reason) => !firstWith(reason)) }, sameAs };
}

export function agentsText(agents: AgentVerdict[], style: Style, places = false): string {
  const width = Math.max(...agents.map(({ title }) => oneLine(title).length));
  const rows = agents.flatMap((agent, at) => {
    const [mark, colour] = MARKS[agent.verdict];
    const head = `${style[colour](mark)} ${oneLine(agent.title).padEnd(width)}  ${style[colour](agent.verdict.padEnd(8))}`;
    if (agent.reasons.length && agent.reasons.every(isEmptyPage)) return [`${head}  ${style.dim('no tools')}`];
    const { own, sameAs } = withoutRepeats(agent, agents.slice(0, at));
    const details = [...sameAs, ...reasonLines(own, places, REASONS_SHOWN, style.dim)].map((line) => indent(line, 4));
    return [`${head}  ${style.dim(budgetsText(agent))}`.trimEnd(), ...details];
  });
  const [oldest] = agents.flatMap(({ asOf }) => asOf ?? []).sort();
  return [`${style.bold('Agents')} ${style.dim(`(predicted from their limits as of ${oldest})`)}`, ...rows].join('\n');
}

export function agentTables(agents: AgentVerdict[]): Table[] {
  const rows = agents.map((agent): Table['rows'][number] => {
    const reasons = groupedReasons(agent).map((reason) => `${reason.text} Fix: ${reason.fix} (${sourceText(reason)})`);
    const more = reasons.length > REASONS_SHOWN ? [`${reasons.length - REASONS_SHOWN} more.`] : [];
    return {
      status: agent.verdict === 'works' ? 'passed' : fails(agent) ? 'failed' : 'skipped',
      cells: [agent.title, agent.verdict, budgetsText(agent), [...reasons.slice(0, REASONS_SHOWN), ...more].join(' ')],
    };
  });
  return rows.length ? [{ head: ['Agent', 'Verdict', 'Nearest limits', 'Why'], rows }] : [];
}

export function shownAgents(agents: AgentVerdict[]): ShownAgent[] {
  return agents.map((agent) => ({
    title: agent.title,
    verdict: agent.verdict,
    look: ({ works: 'passed', degraded: 'error', blocked: 'failed' } as const)[agent.verdict],
    budgets: budgetsText(agent),
    reasons: groupedReasons(agent).map((reason) => ({
      text: reason.text,
      fix: reason.fix,
      source: sourceText(reason),
    })),
  }));
}

function summaryOf(agent: AgentVerdict): string {
  const [first] = groupedReasons(agent);
  return `${agent.title} is ${agent.verdict}. ${first?.text} (${spoken(first?.source ?? '')})`;
}

/** The required agents, so that JUnit and the other reporters agree with the exit code. */
export function agentCases(agents: AgentVerdict[]): ReportCase[] {
  return agents
    .filter(({ required }) => required)
    .map((agent) => ({
      group: 'Agents',
      name: agent.title,
      durationMs: 0,
      status: fails(agent) ? 'failed' : 'passed',
      ...(fails(agent) && { message: summaryOf(agent), details: reasonLines(agent, true, 50).join('\n') }),
    }));
}

export function agentsProblem(agents: AgentVerdict[]): ProofError | undefined {
  const failing = agents.filter(fails);
  return failing.length ? checkError('agent_incompatible', failing.map(summaryOf).join(' ')) : undefined;
}

/** What a test run shows unasked: a required agent, or one that turns all tools off. The rest is `check`'s subject. */
export const isNoteworthy = ({ required, reasons }: AgentVerdict): boolean =>
  required || reasons.some(({ effect }) => effect === 'disabled');

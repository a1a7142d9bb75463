// How routines look on a terminal. Everything that comes from a page passes `oneLine` here.

import type { Change } from '../../model/changes.ts';
import type { Choice, Confirmation, RoutineResult, StepReport } from '../../model/routine-run.ts';
import { isObject, type Json } from '../../util/json.ts';
import type { Style } from '../../util/style.ts';
import { commandLine, listOf, oneLine, plural, show } from '../../util/text.ts';
import type { FileReview } from './accept.ts';
import { describeChanges } from './drift.ts';
import type { Review } from './review.ts';
import type { SavedRoutine } from './save.ts';

/** Text that could be taken for a number, or for nothing, keeps its quotes. A fact is never cut short. */
function plain(value: Json | undefined): string {
  if (value === undefined) return '(none)';
  return typeof value === 'string' && /^\S.*\S$/.test(value) && Number.isNaN(Number(value))
    ? value
    : JSON.stringify(value);
}

function rowsOf(value: Json, name = ''): [string, string][] {
  const isNested = Array.isArray(value) ? value.some(isObject) : isObject(value) && Object.keys(value).length > 0;
  if (!isNested) return [[name, plain(value)]];
  if (Array.isArray(value)) return value.flatMap((item, at) => rowsOf(item, `${name}[${at}]`));
  return Object.entries(value as object).flatMap(([key, item]) => rowsOf(item, name ? `${name}.${key}` : key));
}

function table(rows: [string, string][]): string[] {
  const width = Math.min(32, Math.max(0, ...rows.slice(0, 1_000).map(([name]) => oneLine(name).length)));
  return rows.map(([name, value]) => `  ${oneLine(name).padEnd(width)}  ${oneLine(value)}`);
}

export function confirmationText(confirmation: Confirmation, style: Style): string {
  const { shows, origin, writes, changes = [], lastCompletedAt } = confirmation;
  const facts = Object.entries(shows.facts).flatMap(([path, value]) => rowsOf(value, path));
  const input = Object.entries(shows.input).flatMap(([name, value]) => rowsOf(value, name));
  const changed = changes.map(({ path, before, now }): [string, string] => [path, `${plain(before)} → ${plain(now)}`]);
  const sends = writes.length ? `, which sends ${writes.join(' and ')}` : '';
  const sections = [
    facts.length ? [style.bold('Current values'), ...table(facts)] : [],
    [style.bold(oneLine(`Next is ${shows.tool} on ${origin}${sends}`)), ...table(input)],
    changed.length ? [style.bold('Changed since you saw it'), ...table(changed)].map(style.yellow) : [],
    lastCompletedAt
      ? [style.yellow(`It was completed with the same inputs at ${lastCompletedAt}. This would write once more.`)]
      : [],
  ];
  return sections.flatMap((lines) => (lines.length ? [lines.join('\n')] : [])).join('\n\n');
}

export function optionText(value: Json): string {
  const words = isObject(value)
    ? Object.entries(value).map(([name, item]) => `${name}: ${typeof item === 'string' ? item : show(item, 60)}`)
    : [plain(value)];
  return oneLine(words.join(', '));
}

function choiceText({ name, options }: Choice, style: Style): string {
  const rows = table(options.map(({ id, value }) => [id, optionText(value)]));
  return [style.bold(oneLine(`Which ${name}?`)), ...rows].join('\n');
}

const STEP_VERBS = { read: 'called', written: 'wrote', earlier: 'wrote earlier', recovered: 'found done' };

export function stepText({ name, tool, status, value }: StepReport, style: Style): string {
  const verb = tool ? STEP_VERBS[status] : 'picked';
  const result = value === undefined ? '' : style.dim(oneLine(` ${show(value, status === 'read' ? 90 : 400)}`));
  return `${style.green('✓')} ${verb} ${oneLine(name)}${result}`;
}

function reviewText(review: Review, style: Style): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length ? [[style.bold(title), ...lines.map((line) => `  ${oneLine(line)}`)].join('\n')] : [];
  const steps = review.steps.map((line, at) => `${at + 1}. ${line}`);
  return [
    review.where.map(oneLine).join('\n'),
    ...section('You enter', review.enter),
    ...section('On each run', steps),
    ...section('What is written', review.writes),
    ...section('You are asked', review.asks),
    ...section('Check these', review.notes),
  ].join('\n\n');
}

export function changesText(changes: Change[], style: Style): string {
  return `${style.bold('Changed since it was reviewed')}\n${describeChanges(changes)}`;
}

export function fileReviewText(review: FileReview, style: Style): string {
  const command = oneLine(commandLine(['webmcp-proof', 'routine', 'review', review.file, '--accept']));
  const changed = review.changes.length ? [changesText(review.changes, style), `To accept that, run: ${command}`] : [];
  return [reviewText(review, style), ...changed].join('\n\n');
}

export function acceptedText({ file, changes }: Pick<FileReview, 'file' | 'changes'>, style: Style): string {
  const text = changes.length
    ? `Accepted ${plural(changes.length, 'change')} into ${file}.`
    : 'The tools of the start page are as they were reviewed, so there is nothing to accept.';
  return `${style.green('✓')} ${oneLine(text)}`;
}

export function resultText(result: RoutineResult, style: Style, commandFor: (token: string) => string): string {
  const parts = result.held.length ? [style.dim(oneLine(`Blocked in the browser: ${listOf(result.held, 5)}`))] : [];
  if (result.status === 'completed') parts.push(`${style.green('✓')} ${result.message}`);
  if (result.status === 'needs_choice') parts.push(choiceText(result.choice, style));
  if (result.status === 'needs_confirmation') {
    const { token, expiresAt } = result.confirmation;
    const until = new Date(expiresAt).toTimeString().slice(0, 5);
    parts.push(
      confirmationText(result.confirmation, style),
      `To confirm, run this before ${until}:\n  ${commandFor(token)}`,
    );
  }
  return parts.length ? `\n${parts.join('\n\n')}` : '';
}

export function savedText({ file, review }: SavedRoutine, style: Style): string {
  const summary = oneLine(`Saved ${plural(review.steps.length, 'step')} to ${file}`);
  return `${style.green('✓')} ${summary}\n\n${reviewText(review, style)}`;
}

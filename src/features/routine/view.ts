// How routines look on a terminal. Everything that comes from a page passes `oneLine` here.

import type { Choice, Confirmation, StepReport } from '../../model/routine-run.ts';
import { isObject, type Json } from '../../util/json.ts';
import type { Style } from '../../util/style.ts';
import { oneLine, show } from '../../util/text.ts';
import type { Review } from './review.ts';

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
    facts.length ? [style.bold('Just now, the site says'), ...table(facts)] : [],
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

export function choiceText({ name, options }: Choice, style: Style): string {
  return [
    style.bold(oneLine(`Which ${name}?`)),
    ...table(options.map(({ id, value }) => [id, optionText(value)])),
  ].join('\n');
}

export function stepText({ name, tool, status, value }: StepReport, style: Style): string {
  const verb = {
    read: tool ? 'called' : 'picked',
    written: 'wrote',
    earlier: 'wrote earlier',
    recovered: 'found done',
  }[status];
  const result = value === undefined ? '' : style.dim(oneLine(` ${show(value, status === 'read' ? 90 : 400)}`));
  return `${style.green('✓')} ${verb} ${oneLine(name)}${result}`;
}

export function reviewText(review: Review, style: Style): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length ? [[style.bold(title), ...lines.map((line) => `  ${oneLine(line)}`)].join('\n')] : [];
  return [
    review.where.map(oneLine).join('\n'),
    ...section('You enter', review.enter),
    ...section(
      'On each run',
      review.steps.map((line, at) => `${at + 1}. ${line}`),
    ),
    ...section('What is written', review.writes),
    ...section('You are asked', review.asks),
    ...section('Check these', review.notes),
  ].join('\n\n');
}

// Tools and calls as a person reads them in a terminal.

import { describeBrowser, describeEffect, describePending, writesOf } from '../model/calls.ts';
import type { BrowserInfo, CallRecord, CallStatus, CatalogChange, Diagnostic, Effect, Tool } from '../model/records.ts';
import { inlineRef } from '../schema/resolve.ts';
import { outcomeOf } from '../semantics/outcome.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import type { Style } from '../util/style.ts';
import { duration, indent, listOf, oneLine, plural, printable, show, truncate } from '../util/text.ts';

const MOST_EFFECTS = 30;
const LIMIT_KEYS = ['format', 'pattern', 'minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'default'];

/** Pads every column but the last. Colours come afterwards, since they have no width. */
export function columns(rows: string[][]): string[][] {
  const widths = (rows[0] ?? []).map((_, at) => Math.min(40, Math.max(...rows.map((row) => row[at]?.length ?? 0))));
  return rows.map((row) => row.map((cell, at) => (at < row.length - 1 ? cell.padEnd(widths[at] ?? 0) : cell)));
}

function typeOf(given: Json | undefined, root: JsonObject, depth = 0): string {
  if (!isObject(given) || depth > 3) return 'any';
  const schema = inlineRef(given, root);
  if (Array.isArray(schema.enum)) return schema.enum.map((option) => show(option, 30)).join(' | ');
  if (schema.const !== undefined) return show(schema.const, 30);
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.map((choice) => typeOf(choice, root, depth + 1)).join(' | ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items, root, depth + 1)}`;
  return [schema.type ?? schema.$ref ?? 'any']
    .flat()
    .map((word) => (typeof word === 'string' ? word : '?'))
    .join(' | ');
}

function fieldRows(root: JsonObject, written = root, prefix = '', outer: (Json | undefined)[] = []): string[][] {
  const schema = inlineRef(written, root);
  // A recursive schema's fields are listed once.
  if (outer.includes(schema.properties)) return [];
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(isObject(schema.properties) && outer.length < 5 ? schema.properties : {}).flatMap(
    ([name, given]) => {
      const field = isObject(given) ? inlineRef(given, root) : {};
      const limits = LIMIT_KEYS.flatMap((key) => (field[key] === undefined ? [] : `${key} ${show(field[key], 40)}`));
      const about = [
        typeof field.description === 'string' && field.description,
        limits.length && `(${limits.join(', ')})`,
      ];
      const row = [
        prefix + name,
        truncate(typeOf(field, root), 80),
        required.includes(name) ? 'required' : '',
        about.filter(Boolean).join(' '),
      ];
      const inner = isObject(field.items)
        ? fieldRows(root, field.items, `${prefix}${name}[].`, [...outer, schema.properties])
        : fieldRows(root, field, `${prefix}${name}.`, [...outer, schema.properties]);
      return [row.map(oneLine), ...inner];
    },
  );
}

function toolText(tool: Tool, showsFrame: boolean, style: Style): string {
  const { readOnly, consequential, untrustedContent, autosubmit } = tool.annotations;
  const traits = [
    tool.kind === 'form' && (autosubmit ? 'form, submits itself' : 'form, waits for a person'),
    readOnly && 'read-only',
    consequential && 'consequential',
    untrustedContent && 'untrusted content',
    showsFrame && `frame ${tool.frameId} (${oneLine(tool.origin)})`,
  ].filter(Boolean);
  const fields = columns(fieldRows(tool.inputSchema)).map(([name, type = '', need = '', about = '']) =>
    `  ${name}  ${style.cyan(type)}  ${need && `${style.yellow(need)}  `}${style.dim(about)}`.trimEnd(),
  );
  const body = [printable(tool.description), ...fields].join('\n');
  return `${style.bold(oneLine(tool.name))}${traits.length ? `  ${style.dim(traits.join(' · '))}` : ''}\n${indent(body)}`;
}

export function browserLine(browser: BrowserInfo | undefined, style: Style): string {
  return browser ? style.dim(oneLine(describeBrowser(browser))) : '';
}

export function listingText(url: string, tools: Tool[], diagnostics: Diagnostic[], style: Style): string {
  const framed = new Set(tools.map(({ frameId }) => frameId)).size > 1;
  return [
    ...tools.map((tool) => toolText(tool, framed, style)),
    ...diagnostics.map(({ message, source }) => {
      const place = source ? `\n  ${style.dim(oneLine(`${source.url}:${source.line}:${source.column}`))}` : '';
      return `${style.yellow('!')} ${oneLine(message)}${place}`;
    }),
    `${tools.length ? plural(tools.length, 'tool') : 'No tools'} on ${oneLine(url)}`,
  ].join('\n\n');
}

export function changeText(change: CatalogChange): string {
  return oneLine(describeEffect({ kind: 'catalog', atMs: 0, ...change })) || 'no tools';
}

export function updateText({ toolCount, tools }: { toolCount: number; tools: { name: string }[] }): string {
  const more = toolCount > tools.length ? ` and ${toolCount - tools.length} more` : '';
  return toolCount
    ? `Tools now: ${oneLine(listOf(tools.map(({ name }) => name)))}${more}`
    : 'The page has no tools now.';
}

function effectLines(effects: Effect[], omitted: number, style: Style): string[] {
  const writes = new Set<Effect>(writesOf(effects));
  const telling = effects.filter((effect) => effect.kind !== 'request' || effect.via !== 'resource' || effect.write);
  const shown = telling.filter(
    (effect, at) => at < MOST_EFFECTS || (writes.has(effect) && writes.size <= MOST_EFFECTS),
  );
  const lines = shown.map((effect) => {
    const label = writes.has(effect) ? 'write' : 'write' in effect ? 'read' : effect.kind;
    const line = `${label.padEnd(10)} ${oneLine(describeEffect(effect))}`;
    return writes.has(effect) ? style.yellow(line) : style.dim(line);
  });
  const rest = effects.length - shown.length + omitted;
  return rest ? [...lines, style.dim(`and ${plural(rest, 'more effect')}`)] : lines;
}

export function statusLine(call: CallRecord, style: Style): string {
  const { toolName, status, durationMs, outputErrors } = call;
  const outcome = status === 'completed' ? outcomeOf(call) : 'ok';
  const marks: Partial<Record<CallStatus, string>> = {
    completed: outputErrors ? style.red('✗') : outcome === 'ok' ? style.green('✓') : style.yellow('!'),
    pending: style.dim('…'),
    awaiting_user: style.yellow('?'),
  };
  const took = status === 'pending' ? '' : style.dim(` · ${duration(durationMs)}`);
  return `${marks[status] ?? style.red('✗')} ${style.bold(oneLine(toolName))} ${status}${outcome === 'ok' ? '' : `, outcome ${outcome}`}${took}`;
}

export function callText(call: CallRecord, style: Style): string {
  const answered = call.status === 'completed' || call.status === 'refused';
  const effects = effectLines(call.effects, call.effectsOmitted ?? 0, style);
  const notes = [
    call.errorSource && `Thrown at ${call.errorSource.url}:${call.errorSource.line}:${call.errorSource.column}`,
    answered &&
      call.returned &&
      `The tool returned ${call.returned === 'undefined' ? 'nothing' : 'what JSON cannot hold'}; the browser made this of it.`,
    answered && call.navigated && "The tool led to a new page; its output is that page's JSON-LD.",
    call.pending && `Still pending, and may write: ${describePending(call.pending)}.`,
    ...(call.warnings ?? []),
  ].flatMap((note) => (note ? `${style.yellow('!')} ${oneLine(note)}` : []));
  const body = [
    answered ? printable(JSON.stringify(call.value, null, 2)) : '',
    effects.length || call.status === 'pending' ? effects.join('\n') : style.dim('no effects'),
    notes.join('\n'),
  ];
  return `${statusLine(call, style)}\n${indent(body.filter(Boolean).join('\n\n'))}`.trimEnd();
}

import { z } from 'zod';
import { formatPath, type Path, valueAt } from '../model/path.ts';
import type { Json } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { show } from '../util/text.ts';
import { type Document, errorAt } from './document.ts';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

const isWrongKind = (issue: Issue): boolean =>
  !issue.path.length && (issue.code === 'invalid_type' || issue.code === 'invalid_value');

/** Of a union's branches, the one that the writer most likely meant. */
function flatten(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union' || !issue.errors.length) return [issue];
  const branches = issue.errors.map((branch) => branch.flatMap(flatten));
  const [nearest] = branches.filter((branch) => !branch.some(isWrongKind)).sort((a, b) => a.length - b.length);
  return nearest?.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

function expectation(issue: Issue): string {
  if (issue.code === 'invalid_type') return KINDS[issue.expected] ?? issue.expected;
  if (issue.code === 'invalid_value') return issue.values.map((value) => show(value)).join(' or ');
  if (issue.code !== 'invalid_union') return 'something else';
  return [...new Set(issue.errors.flatMap((branch) => branch.slice(0, 1).map(expectation)))].join(' or ');
}

function quotingHint(value: Json, wanted: string, line: string): string {
  if (value === null) return /:\s+#/.test(line) ? ' Text that starts with # needs quotes.' : '';
  if (wanted === 'text' && typeof value !== 'object') return ' Put it in quotes.';
  return wanted.endsWith('number') && /^-?\d[\d.]*$/.test(String(value)) && line.includes(`"${value}"`)
    ? ' Remove the quotes.'
    : '';
}

function explain(issue: Issue, document: Document, base: Path): { path: Path; message: string } {
  const path = [...base, ...(issue.path as Path)];
  if (issue.code === 'unrecognized_keys') {
    const key = issue.keys[0] ?? '';
    // `knownKeys` below left the allowed keys here.
    const known = issue.message.split('\n');
    const message = `Unknown key "${key}".${didYouMean(key, known)} Known here: ${known.join(', ')}.`;
    return { path: [...path, key], message };
  }
  const subject = formatPath(path.slice(path.findLastIndex((key) => typeof key === 'string'))) || 'The file';
  const value = valueAt(document.value, path);
  const sentence = (rest: string): { path: Path; message: string } => ({ path, message: `${subject} ${rest}` });
  if (issue.message === DEFAULT) {
    if (value === undefined) return sentence('is missing. Add it.');
    if (issue.code === 'too_small') {
      return sentence(issue.origin === 'number' ? `must be at least ${issue.minimum}.` : 'must not be empty.');
    }
    if (issue.code === 'too_big') return sentence(`must be at most ${issue.maximum}.`);
    const wanted = expectation(issue);
    const hint = quotingHint(value, wanted, document.locate(path).excerpt.at(-1) ?? '');
    if (value === null) return sentence(`is empty, but must be ${wanted}.${hint}`);
    // A list or an object may hold secrets, and its line is shown anyway.
    const found = typeof value === 'object' ? KINDS[Array.isArray(value) ? 'array' : 'object'] : show(value, 60);
    return sentence(`must be ${wanted}, not ${found}.${hint}`);
  }
  // A schema's own message is a whole sentence, or goes on from the field's name.
  return /^[a-z]/.test(issue.message) ? sentence(issue.message.replace(/\.?$/, '.')) : { path, message: issue.message };
}

const DEFAULT = '\0';

function knownKeys(issue: z.core.$ZodRawIssue): string {
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return DEFAULT;
  return Object.keys(issue.inst.shape)
    .filter((key) => key !== '$schema')
    .join('\n');
}

const MAX_OTHER_KEYS = 20;

/** The unknown keys after the first, each once, so that one run shows all that there is to rename. */
function otherUnknownKeys(issues: Issue[], document: Document, base: Path): string {
  const lines = new Map<string, () => string>();
  for (const issue of issues) {
    for (const key of issue.code === 'unrecognized_keys' ? issue.keys : []) {
      const line = (): number => document.locate([...base, ...(issue.path as Path), key]).line;
      if (!lines.has(key))
        lines.set(key, () => `\n  "${key}" in line ${line()}.${didYouMean(key, issue.message.split('\n'))}`);
    }
  }
  const others = [...lines.values()].slice(1);
  const rest = others.length > MAX_OTHER_KEYS ? `\n  and ${others.length - MAX_OTHER_KEYS} more` : '';
  const listed = others.slice(0, MAX_OTHER_KEYS).map((line) => line());
  return others.length ? `\nAlso unknown:${listed.join('')}${rest}` : '';
}

/**
 * The document's value, or the part of it at `base`, as the schema reads it. Otherwise an exit-2 error that shows
 * the first problem in its line.
 */
export function validate<T extends z.ZodType>(document: Document, schema: T, base: Path = []): z.output<T> {
  const result = schema.safeParse(valueAt(document.value, base), { error: knownKeys });
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap(flatten);
  // A newer format explains unknown keys, and a misspelt key explains a missing one.
  const first =
    issues.find((issue) => issue.path[0] === 'formatVersion') ??
    issues.find((issue) => issue.code === 'unrecognized_keys') ??
    (issues[0] as Issue);
  const { path, message } = explain(first, document, base);
  const others = first.code === 'unrecognized_keys' ? otherUnknownKeys(issues, document, base) : '';
  throw errorAt(document.locate(path), message + others);
}

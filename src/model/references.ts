import { checkError, usageError } from '../util/errors.ts';
import { type Json, leavesOf, mapStrings } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { show } from '../util/text.ts';
import { formatPath, type Path, parsePath, valueAt } from './path.ts';
import { relativeDate } from './relative-dates.ts';

/** The names that `${…}` can start with. `env` is always there and reads the environment. */
export type Scope = Readonly<Record<string, Json | undefined>>;

export interface Reference {
  /** As written, with `${` and `}`. */
  text: string;
  name: string;
  path: Path;
  /** From `${env.PORT:-3000}`. */
  fallback?: string;
  /** Where the string that holds it stands in the searched value. */
  at: Path;
}

// `$${` stands for a literal `${`.
const REFERENCE = /\$\$\{|\$\{([^{}]*)\}/g;
export const WHOLE_REFERENCE = /^\$\{([^{}]*)\}$/;

function parseReference(text: string, inner: string, at: Path): Reference {
  const [expression = '', ...fallback] = inner.split(':-');
  const [name, ...path] = parsePath(expression.trim());
  if (typeof name !== 'string') {
    throw usageError('invalid_reference', `${text} names nothing. Write \${name.field}, or $\${ for a literal \${.`);
  }
  return { text, name, path, at, ...(fallback.length ? { fallback: fallback.join(':-') } : {}) };
}

/** Every reference in a value, so that a file can be checked before anything runs. */
export function referencesIn(whole: unknown, base: Path = []): Reference[] {
  return leavesOf(whole as Json, base).flatMap(([value, at]) => {
    if (typeof value !== 'string') return [];
    if (value.replace(REFERENCE, ' ').includes('${')) {
      const fix = 'Add it, or write $${ for a literal ${.';
      throw usageError('invalid_reference', `A \${ in ${show(value, 60)} has no closing }. ${fix}`);
    }
    return [...value.matchAll(REFERENCE)].flatMap(([text, inner]) =>
      inner === undefined ? [] : [parseReference(text, inner, at)],
    );
  });
}

function lookUp({ text, name, path, fallback }: Reference, scope: Scope): Json {
  if (name === 'env') {
    const variable = String(path[0] ?? '');
    const value = Object.hasOwn(process.env, variable) ? process.env[variable] : undefined;
    const found = fallback === undefined ? value : value || fallback;
    if (found !== undefined) return found;
    throw usageError(
      'variable_missing',
      `The environment variable ${variable} is not set. Set it, or give a default: \${env.${variable}:-value}.`,
    );
  }
  if (!Object.hasOwn(scope, name)) {
    const date = path.length ? undefined : relativeDate(name);
    if (date) return date;
    throw usageError(
      'unknown_reference',
      `Nothing is named "${name}" in ${text}.${didYouMean(name, Object.keys(scope))}`,
    );
  }
  const value = valueAt(scope[name], path);
  if (value !== undefined) return value;
  if (fallback !== undefined) return fallback;
  const parent = path.slice(0, -1);
  while (parent.length && valueAt(scope[name], parent) === undefined) parent.pop();
  throw checkError(
    'reference_missing',
    `${text} has no value: ${formatPath([name, ...parent])} is ${show(valueAt(scope[name], parent))}.`,
  );
}

/**
 * Fills in every reference. A string that is one whole reference takes the value's type; filled-in text is not
 * searched again. `whole` may wrap such a value, as matchers do to keep a page's data from acting as an operator.
 */
export function resolveReferences(value: Json, scope: Scope, whole: (found: Json) => Json = (found) => found): Json {
  return mapStrings(value, (text) => {
    const [, inner] = WHOLE_REFERENCE.exec(text) ?? [];
    return inner === undefined ? resolveText(text, scope) : whole(lookUp(parseReference(text, inner, []), scope));
  });
}

/** Fills in a string that must stay a string, such as a URL or a selector. */
export function resolveText(text: string, scope: Scope): string {
  return text.replace(REFERENCE, (written, inner: string | undefined) => {
    if (inner === undefined) return '${';
    const found = lookUp(parseReference(written, inner, []), scope);
    return typeof found === 'string' ? found : JSON.stringify(found);
  });
}

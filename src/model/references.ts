import { checkError, usageError } from '../util/errors.ts';
import { isObject, type Json } from '../util/json.ts';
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

function parseReference(text: string, inner: string, at: Path): Reference {
  const [expression = '', ...fallback] = inner.split(':-');
  const [name, ...path] = parsePath(expression.trim());
  if (typeof name !== 'string') {
    throw usageError('invalid_reference', `${text} names nothing. Write \${name.field}, or $\${ for a literal \${.`);
  }
  return { text, name, path, at, ...(fallback.length ? { fallback: fallback.join(':-') } : {}) };
}

/** Every reference in a value, so that a file can be checked before anything runs. */
export function referencesIn(value: unknown, at: Path = []): Reference[] {
  if (typeof value === 'string') {
    if (value.replace(REFERENCE, ' ').includes('${')) {
      throw usageError(
        'invalid_reference',
        `A \${ in ${show(value, 60)} has no closing }. Add it, or write $\${ for a literal \${.`,
      );
    }
    return [...value.matchAll(REFERENCE)].flatMap(([text, inner]) =>
      inner === undefined ? [] : [parseReference(text, inner, at)],
    );
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => referencesIn(item, [...at, index]));
  return isObject(value) ? Object.entries(value).flatMap(([key, item]) => referencesIn(item, [...at, key])) : [];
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
  let held = path.length - 1;
  while (held > 0 && valueAt(scope[name], path.slice(0, held)) === undefined) held--;
  const parent = path.slice(0, held);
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
  if (Array.isArray(value)) return value.map((item) => resolveReferences(item, scope, whole));
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolveReferences(item, scope, whole)]));
  }
  if (typeof value !== 'string') return value;
  const [, inner] = /^\$\{([^{}]*)\}$/.exec(value) ?? [];
  return inner === undefined ? resolveText(value, scope) : whole(lookUp(parseReference(value, inner, []), scope));
}

/** Fills in a string that must stay a string, such as a URL or a selector. */
export function resolveText(text: string, scope: Scope): string {
  return text.replace(REFERENCE, (written, inner: string | undefined) => {
    if (inner === undefined) return '${';
    const found = lookUp(parseReference(written, inner, []), scope);
    return typeof found === 'string' ? found : JSON.stringify(found);
  });
}

import { usageError } from '../util/errors.ts';
import { isObject, type Json, own } from '../util/json.ts';

export type Path = (string | number)[];

const SEGMENT = /\.?([^.[\]\s"]+)|\[(\d+)\]|\[("(?:[^"\\]|\\["\\])*")\]/y;

/** Reads `items[0].id` or `headers["a.b"]`. An empty path, or `.`, is the value itself. */
export function parsePath(text: string): Path {
  const path: Path = [];
  for (let at = 0; at < text.length && text !== '.'; at = SEGMENT.lastIndex) {
    SEGMENT.lastIndex = at;
    const [whole, name, index, quoted] = SEGMENT.exec(text) ?? [];
    if (whole === undefined || (name !== undefined && at > 0 && !whole.startsWith('.'))) {
      throw usageError('invalid_path', `"${text}" is not a path. Write it like items[0].id.`);
    }
    path.push(name ?? (index === undefined ? (quoted as string).slice(1, -1).replace(/\\(.)/g, '$1') : Number(index)));
  }
  return path;
}

export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((key, at) => {
      if (typeof key === 'number') return `[${key}]`;
      const name = String(key);
      return /^[^.[\]\s"]+$/.test(name) ? `${at ? '.' : ''}${name}` : `["${name.replace(/["\\]/g, '\\$&')}"]`;
    })
    .join('');
}

/** `id` for `items[0].id`, `tags` for `tags[1]`. */
export const nearestKey = (path: Path): string => path.findLast((key) => typeof key === 'string') ?? '';

/** The value at a path, or undefined. A list also has `length`. */
export function valueAt(root: Json | undefined, path: Path): Json | undefined {
  let value = root;
  for (const key of path) {
    if (Array.isArray(value))
      value = key === 'length' ? value.length : value[/^\d+$/.test(`${key}`) ? Number(key) : -1];
    else value = isObject(value) ? own(value, String(key)) : undefined;
  }
  return value;
}

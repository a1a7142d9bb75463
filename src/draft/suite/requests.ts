// What a test expects of a call's writes: their routes, and how the input reaches each.
import type { Write } from '../../model/calls.ts';
import type { RequestEffect } from '../../model/records.ts';
import { parseBody } from '../../semantics/request-body.ts';
import { groupBy } from '../../util/group.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { decodeComponent } from '../../util/text.ts';
import { type ContentContext, contentPattern, referenceTo } from '../content/pattern.ts';
import { textPattern } from '../content/text.ts';
import { isVolatileText } from '../content/volatile.ts';
import { literal } from '../syntax.ts';

const MOST_ROUTES = 5;

/** One segment or query value, which `parts` has as it was sent in each run. */
function routePart(parts: string[], context: ContentContext, wildcard: string): string {
  const [first = ''] = parts;
  const plain = parts.every((part) => /^[\w.~-]+$/.test(part));
  const references = new Map([...context.references].map(([text, values]) => [text, values.map(String)]));
  const reference = plain ? referenceTo(parts, { references }) : undefined;
  const isFixed = parts.every((part) => part === first) && !isVolatileText(decodeComponent(first), context.ids);
  return reference ?? (isFixed && context.redactor.text(first) === first ? literal(first) : wildcard);
}

/** The route of one request, of which `samples` has one from each run. It has no origin, so it fits any deployment. */
function routeOf(samples: RequestEffect[], context: ContentContext): string {
  const urls = samples.map(({ url }) => new URL(url));
  const columns = (rows: string[][]): string[][] => (rows[0] ?? []).map((_, at) => rows.map((row) => row[at] ?? ''));
  const path = columns(urls.map(({ pathname }) => pathname.split('/'))).map((parts) => routePart(parts, context, '*'));
  const query = columns(urls.map(({ search }) => (search ? search.slice(1).split('&') : []))).map((pairs) => {
    const [name = '', ...value] = pairs[0]?.split('=') ?? [];
    if (!value.length) return routePart(pairs, context, '**');
    const values = pairs.map((pair) => pair.slice(pair.indexOf('=') + 1));
    return `${literal(name)}=${context.redactor.isSecretName(name) ? '**' : routePart(values, context, '**')}`;
  });
  const [{ method, operation } = { method: '', operation: '' }] = samples;
  const name = operation?.split(',')[0];
  const named = name && !isVolatileText(name, context.ids) ? `#${literal(name)}` : '';
  return `${method} ${path.join('/')}${query.length ? `?${query.join('&')}` : ''}${named}`;
}

function bodyPattern(samples: RequestEffect[], context: ContentContext): Json | undefined {
  if (samples.some(({ body }) => !body)) return undefined;
  const bodies = samples.map(({ body, operation }) => {
    const { value } = parseBody(body);
    // A GraphQL document changes with every field that the page asks for, and its operation is in the route.
    if (!operation || !isObject(value) || !('variables' in value)) return value;
    return { variables: value.variables ?? null };
  });
  const pattern = contentPattern(bodies, context);
  // A pattern is matched against a text body only if it is one for text.
  const isText = typeof bodies[0] === 'string';
  return isText && isObject(pattern) && !pattern.$pattern ? { $pattern: '\\S' } : pattern;
}

/** `samples` has the writes of each run. */
export function expectedRequests(samples: Write[][], context: ContentContext): JsonObject {
  const requests = samples.map((writes) => writes.filter((write) => write.kind === 'request'));
  const kindOf = ({ method, url, operation }: RequestEffect): string =>
    `${method} ${new URL(url).pathname.split('/').length} ${operation}`;
  const lists = requests.map((all) => new Map(groupBy(all, kindOf)));
  const found = [...(lists[0] ?? [])].flatMap(([kind, list]) =>
    list.flatMap((_, at) => {
      const column = lists.flatMap((each) => each.get(kind)?.[at] ?? []);
      const steady = lists.every((each) => each.get(kind)?.length === list.length);
      return column.length < lists.length ? [] : [{ route: routeOf(column, context), column, steady }];
    }),
  );
  const routes = groupBy(found, ({ route }) => route).map(([route, [first, ...others]]) => {
    const body = others.length ? undefined : bodyPattern(first.column, context);
    const count = first.steady ? others.length + 1 : { $gte: 1 };
    return [route, body === undefined ? count : { count, body }];
  });
  const messages = samples.flatMap((writes) => writes.find((write) => write.kind === 'socket')?.data ?? []);
  const data = messages.some((text) => context.redactor.text(text) !== text)
    ? { $any: true }
    : textPattern(messages, context.ids);
  return {
    ...(routes.length > 0 && { requests: Object.fromEntries(routes.slice(0, MOST_ROUTES)) }),
    ...(messages.length === samples.length && { effects: { $some: { kind: 'socket', data } } }),
  };
}

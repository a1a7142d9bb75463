// The fields of objects and the elements of lists.

import { isObject, type Json } from '../../util/json.ts';
import { listAt } from '../walk.ts';
import { type SchemaChange, schemaChange } from './changes.ts';
import { declaredOf, fieldOf, keyword, requiredOf, type Shape } from './shape.ts';

/** Compares the schemas that hold for one member, before and after. */
type CompareMember = (old: Json[], now: Json[]) => SchemaChange[];

const under = (key: string, changes: SchemaChange[]): SchemaChange[] =>
  changes.map((change) => ({ ...change, path: [key, ...change.path] }));

/** Whether schemas say what a member holds, rather than forbid it or leave it open. */
const describe = (schemas: Json[]): boolean =>
  !schemas.includes(false) && schemas.some((schema) => isObject(schema) && Object.keys(schema).length > 0);

function compareUndeclared(old: Shape, now: Shape, compare: CompareMember): SchemaChange[] {
  const [before, after] = [keyword(old, 'additionalProperties'), keyword(now, 'additionalProperties')];
  if (before.includes(false))
    return after.includes(false) ? [] : [schemaChange('range_widened', 'now takes undeclared fields')];
  const hasOnlyDeclared = declaredOf(old).size > 0 && !describe(before);
  if (after.includes(false)) {
    return [schemaChange(hasOnlyDeclared ? 'undeclared_refused' : 'range_narrowed', 'now refuses undeclared fields')];
  }
  if (hasOnlyDeclared && describe(after)) return [schemaChange('undeclared_refused', 'now limits undeclared fields')];
  return under('*', compare(before, after));
}

export function compareFields(old: Shape, now: Shape, compare: CompareMember): SchemaChange[] {
  const [declaredBefore, declaredNow] = [declaredOf(old), declaredOf(now)];
  const [requiredBefore, requiredNow] = [requiredOf(old), requiredOf(now)];
  const compareField = (name: string): SchemaChange[] => {
    const [wasRequired, isRequired] = [requiredBefore.has(name), requiredNow.has(name)];
    if (!declaredNow.has(name))
      return [schemaChange('input_removed', wasRequired ? 'was required, and is gone' : 'is gone')];
    const before = fieldOf(old, name);
    const isNew = !declaredBefore.has(name);
    const inner = isNew && !describe(before) ? [] : compare(before, fieldOf(now, name));
    if (!isNew && wasRequired === isRequired) return inner;
    const kind = isRequired ? 'input_required' : isNew ? 'input_added' : 'input_optional';
    return [schemaChange(kind, `is ${isNew ? 'new and' : 'now'} ${isRequired ? 'required' : 'optional'}`), ...inner];
  };
  const names = [...new Set([...declaredBefore, ...declaredNow])];
  return [...names.flatMap((name) => under(name, compareField(name))), ...compareUndeclared(old, now, compare)];
}

/** For each part, the schemas of the first elements and that of the rest. */
function tuplesOf({ parts }: Shape): { first: Json[]; rest: Json }[] {
  return parts.map(({ prefixItems, items = true }) => ({ first: listAt(prefixItems), rest: items }));
}

export function compareElements(old: Shape, now: Shape, compare: CompareMember): SchemaChange[] {
  const [before, after] = [tuplesOf(old), tuplesOf(now)];
  const fixed = Math.max(0, ...[...before, ...after].map(({ first }) => first.length));
  const elementAt = (tuples: typeof before, at: number): Json[] =>
    tuples.map(({ first, rest }) => first[at] ?? rest).filter((schema) => schema !== true);
  return Array.from({ length: fixed + 1 }, (_, at) =>
    under(at < fixed ? `[${at}]` : '[]', compare(elementAt(before, at), elementAt(after, at))),
  ).flat();
}

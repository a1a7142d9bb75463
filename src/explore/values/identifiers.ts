// Which parameters name something that only the site can know, such as a product's id.
import type { Tool } from '../../model/records.ts';
import { typeOf } from '../../schema/flatten.ts';
import type { Slot } from '../../schema/sample/slots.ts';
import { schemaNodes, textAt } from '../../schema/walk.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import type { JsonObject } from '../../util/json.ts';
import { termsOf } from '../../util/words.ts';

export const isIdentifierTerm = (term = ''): boolean =>
  /^(id|[gu]?uid|identifier|sku|slug|code|ref|reference|number|handle|key)$/.test(term);

/** Whether a description holds a tool's name, as "From list_orders" does. */
export const namesTool = (description: string, name: string): boolean =>
  termsOf(name).length > 1 && description.includes(name);

function takesIdentifierAt(name: string, schema: JsonObject, beside: Tool[]): boolean {
  if (schema.enum || schema.const !== undefined || isIdempotencyKey(name)) return false;
  const [description, terms] = [textAt(schema.description), termsOf(name)];
  // A lone `number` or `code` is as often a quantity or source code.
  const isNamedSo = isIdentifierTerm(terms.at(-1)) && !(terms.at(-1) === 'number' && typeOf(schema) !== 'string');
  return (
    isNamedSo ||
    /\b(ids?|identifier)\b/i.test(description.slice(0, 40)) ||
    beside.some((tool) => namesTool(description, tool.name))
  );
}

/** A text or number that the schema leaves open. */
export const isOpen = ({ value, schema, name }: Slot): boolean =>
  (typeof value === 'string' || typeof value === 'number') &&
  !schema.enum &&
  schema.const === undefined &&
  !isIdempotencyKey(name);

export const isIdentifier = (slot: Slot, beside: Tool[]): boolean =>
  isOpen(slot) && takesIdentifierAt(slot.name, slot.schema, beside);

export function takesIdentifier({ inputSchema }: Tool, beside: Tool[]): boolean {
  return schemaNodes(inputSchema).some(
    ({ property, schema }) => property && takesIdentifierAt(property, schema, beside),
  );
}

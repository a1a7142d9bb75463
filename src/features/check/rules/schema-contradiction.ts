import { flatten, typeOf } from '../../../schema/flatten.ts';
import { standalone } from '../../../schema/resolve.ts';
import { rangeOf } from '../../../schema/sample/numbers.ts';
import { checkAgainstSchema } from '../../../schema/validate.ts';
import { listAt, nameOf, numberAt, requiredOf, type SchemaNode, schemaNodes } from '../../../schema/walk.ts';
import { type Json, type JsonObject, propertiesOf } from '../../../util/json.ts';
import { didYouMean } from '../../../util/suggest.ts';
import { show } from '../../../util/text.ts';
import { eachTool, oneIssue, type Rule } from '../rule.ts';

const PAIRS = ['Length', 'Items', 'Properties', 'Contains'].map((what) => [`min${what}`, `max${what}`] as const);
const BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'multipleOf'];
/** Keywords whose schemas describe the same value as the schema around them. */
const IN_PLACE = /^(allOf|anyOf|oneOf|not|if|then|else|dependentSchemas|dependencies|\$defs|definitions)$/;
const TYPED_KEYWORDS: [RegExp, string[]][] = [
  [/^(exclusiveM|m)(in|ax)imum$/, ['number', 'integer']],
  [/^(m(in|ax)Length|pattern)$/, ['string']],
  [/^m(in|ax)Items$/, ['array']],
];

function emptyRanges(node: SchemaNode, root: JsonObject): string[] {
  const schema = node.schema.anyOf || node.schema.oneOf || node.schema.if ? node.schema : flatten(node.schema, root);
  const quote = (keys: readonly string[]): string =>
    keys.flatMap((key) => (key in schema ? [`${key} ${show(schema[key])}`] : [])).join(', ');
  const { least = -Infinity, most = Infinity } = rangeOf(schema);
  const touching =
    typeOf(schema) === 'number' &&
    numberAt(schema.exclusiveMinimum ?? schema.exclusiveMaximum) !== undefined &&
    (schema.exclusiveMinimum ?? schema.minimum) === (schema.exclusiveMaximum ?? schema.maximum);
  const crossed = PAIRS.filter(([min, max]) => (numberAt(schema[min]) ?? 0) > (numberAt(schema[max]) ?? Infinity));
  const found = [...(least > most || touching ? [BOUNDS] : []), ...crossed].map(quote);
  const types = [node.schema, ...listAt(node.schema.allOf)].map((part) => flatten(part, root).type);
  const named = new Set(types.flatMap((type) => (typeof type === 'string' ? type.replace('integer', 'number') : [])));
  if (named.size > 1 && node.schema.allOf) found.push(`it must be both ${[...named].join(' and ')}`);
  return found.map((facts) => `No value satisfies ${nameOf(node)}: ${facts}.`);
}

function unknownRequired(node: SchemaNode, root: JsonObject): string[] {
  const { schema, keyword = '' } = node;
  const closed = schema.additionalProperties === false;
  const open = schema.anyOf || schema.oneOf || schema.additionalProperties || IN_PLACE.test(keyword);
  if (schema.patternProperties || (!closed && (open || (node.parent && !schema.properties)))) return [];
  const names = Object.keys(propertiesOf(closed ? schema : flatten(schema, root)));
  return requiredOf(schema)
    .filter((name) => !names.includes(name))
    .map((name) => {
      const place = node.parent ? ` of ${nameOf(node)}` : '';
      return `${show(name)} is required, but is not among the properties${place}.${didYouMean(name, names)}`;
    });
}

function invalidValues(node: SchemaNode, label: string, values: Json[], schema: JsonObject): string[] {
  return values.slice(0, 200).flatMap((value) => {
    const verdict = checkAgainstSchema(value, schema, 'it');
    return verdict.kind === 'invalid'
      ? [`${label} of ${nameOf(node)} does not match its schema: ${verdict.errors[0]}.`]
      : [];
  });
}

function impossibleChoices(node: SchemaNode, root: JsonObject): string[] {
  const { enum: choices, const: only } = node.schema;
  if (choices === undefined && only === undefined) return [];
  const schema = standalone(node.schema, root);
  if (only !== undefined) return invalidValues(node, 'The const', [only], schema);
  // OpenAPI's way to say "or null" puts null among the choices without touching the type.
  const listed = listAt(choices).filter((choice) => choice !== null);
  return invalidValues(node, 'An enum value', listed, schema);
}

/** Null and "" are how many generators write "no default". */
const wrongDefault = (node: SchemaNode, root: JsonObject, { default: value } = node.schema): string[] =>
  value === undefined || value === null || value === ''
    ? []
    : invalidValues(node, 'The default', [value], standalone(node.schema, root));

function ineffectiveKeywords(node: SchemaNode): string[] {
  const { type } = node.schema;
  return Object.keys(node.schema)
    .filter(
      (key) =>
        typeof type === 'string' && TYPED_KEYWORDS.some(([keys, types]) => keys.test(key) && !types.includes(type)),
    )
    .map((key) => `${key} has no effect in ${nameOf(node)}, whose type is ${type}.`);
}

export const schemaContradiction: Rule = {
  summary: 'The input schema contradicts itself.',
  severity: 'error',
  fix: 'Change one of the two keywords, so that a value can satisfy both.',
  judge: eachTool(({ tool: { inputSchema: root } }) => {
    const nodes = schemaNodes(root).filter(({ path }) => !path.includes('not'));
    const shown = nodes.flatMap((node) => [
      ...emptyRanges(node, root),
      ...unknownRequired(node, root),
      ...impossibleChoices(node, root),
      ...wrongDefault(node, root),
    ]);
    if (shown.length) return oneIssue(shown);
    const lesser = nodes.flatMap((node) => [
      ...invalidValues(node, 'An example', listAt(node.schema.examples), standalone(node.schema, root)),
      ...ineffectiveKeywords(node),
    ]);
    return oneIssue(lesser, { severity: 'warning' });
  }),
};

import { distance } from 'fastest-levenshtein';
import { schemaProblems } from '../../../schema/validate.ts';
import { nameOf, schemaNodes, textAt } from '../../../schema/walk.ts';
import { isObject, type JsonObject } from '../../../util/json.ts';
import { listOf, show } from '../../../util/text.ts';
import { eachTool, oneIssue, type Rule } from '../rule.ts';

const KEYWORDS = `type properties required description title default enum const items prefixItems additionalItems format
  pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems
  contains minContains maxContains minProperties maxProperties additionalProperties patternProperties propertyNames
  anyOf oneOf allOf not if then else examples example nullable definitions dependencies deprecated`.split(/\s+/);
const SHORT_FORMS = new Map(Object.entries({ min: 'minimum', max: 'maximum', regex: 'pattern', desc: 'description' }));
const FORMAT_SPELLINGS = new Map(
  Object.entries({
    datetime: 'date-time',
    'date-time': 'date-time',
    date: 'date',
    'yyyy-mm-dd': 'date',
    'e-mail': 'email',
    email: 'email',
  }),
);
const TYPING_KEYWORDS = ['type', 'enum', 'const', '$ref', 'anyOf', 'oneOf', 'allOf', 'not'];
/** What our validator cannot handle, although JSON Schema allows it. */
const OUR_LIMITS = /^can't resolve reference (?!#)|^it nests deeper/;

export function brokenParts(schema: JsonObject): string[] {
  const draft4 = textAt(schema.$schema).includes('draft-04');
  const problems = schemaProblems(schema)
    .filter((problem) => !OUR_LIMITS.test(problem) && !(draft4 && /exclusiveM/.test(problem)))
    .map((problem) => `The input schema is not valid JSON Schema: ${problem}.`);
  if (problems.length || schema.type === undefined || [schema.type].flat().includes('object')) return problems;
  return [`The input schema has the type ${show(schema.type)}, but a tool's input is always an object.`];
}

/** Unknown keywords are legal and do nothing, so a typo silently loses its constraint. */
function typos(root: JsonObject): string[] {
  return schemaNodes(root).flatMap((node) =>
    Object.entries(node.schema).flatMap(([key, value]) => {
      if (KEYWORDS.includes(key) || /^(\$|x-)/.test(key)) return [];
      if (!node.parent && !root.properties && isObject(value) && typeof value.type === 'string') {
        return [`${show(key)} is at the top of the schema instead of under "properties", so it is ignored.`];
      }
      const allowed = key.length > 7 ? 2 : key.length > 3 ? 1 : 0;
      const meant =
        SHORT_FORMS.get(key) ?? KEYWORDS.find((word) => distance(word.toLowerCase(), key.toLowerCase()) <= allowed);
      return meant
        ? [`${show(key)} in ${nameOf(node)} is not a JSON Schema keyword, so it is ignored. Did you mean "${meant}"?`]
        : [];
    }),
  );
}

/** A pattern or an example under `format` looks like a constraint, and is none. */
function unknownFormats(root: JsonObject): string[] {
  return schemaNodes(root).flatMap((node) => {
    const format = textAt(node.schema.format);
    const place = `The format ${show(format, 60)} of ${nameOf(node)}`;
    if (/^\^|\$$|[[\\|]/.test(format))
      return [`${place} is a regular expression, so it is ignored. Did you mean "pattern"?`];
    const meant = FORMAT_SPELLINGS.get(format.toLowerCase().replace(/[_ ]/g, ''));
    return meant && meant !== format ? [`${place} is unknown, so it is ignored. Did you mean "${meant}"?`] : [];
  });
}

/** Parameters that accept any value, most likely by oversight. */
function untyped(root: JsonObject): string[] {
  const names = schemaNodes(root)
    .filter(({ property, schema, path }) => {
      // A property under `if`, `anyOf` and the like only adds to its main schema.
      const isRefinement = path.some((key) => /^(if|then|else|not|\w{3}Of|dependen\w+)$/.test(String(key)));
      return property !== undefined && !isRefinement && !TYPING_KEYWORDS.some((key) => key in schema);
    })
    .map(nameOf);
  return names.length
    ? [
        `No "type" for the parameter${names.length > 1 ? 's' : ''} ${listOf(names, 10)}, so a model has to guess what to send.`,
      ]
    : [];
}

export const schemaInvalid: Rule = {
  summary: 'The input schema is not valid JSON Schema.',
  severity: 'error',
  fix: 'Fix the schema. The browser accepts any object and validates nothing.',
  judge: eachTool(({ tool }) => {
    const broken = brokenParts(tool.inputSchema);
    // The browser writes a form's schema.
    const checks = tool.kind === 'form' ? [] : [typos, unknownFormats, untyped];
    const oversights = broken.length ? [] : checks.flatMap((check) => check(tool.inputSchema));
    return broken.length ? oneIssue(broken) : oneIssue(oversights, { severity: 'warning' });
  }),
};

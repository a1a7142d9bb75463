import { distance } from 'fastest-levenshtein';
import { schemaProblems } from '../../../schema/validate.ts';
import { nameOf, schemaNodes, textAt } from '../../../schema/walk.ts';
import { isObject, type JsonObject } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { eachTool, oneIssue, type Rule } from '../rule.ts';

const KEYWORDS = `type properties required description title default enum const items prefixItems additionalItems format
  pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems
  contains minContains maxContains minProperties maxProperties additionalProperties patternProperties propertyNames
  anyOf oneOf allOf not if then else examples example nullable definitions dependencies deprecated`.split(/\s+/);
const SHORT_FORMS = new Map(Object.entries({ min: 'minimum', max: 'maximum', regex: 'pattern', desc: 'description' }));
/** What our validator cannot take, although JSON Schema allows it. */
const OUR_LIMITS = /^can't resolve reference (?!#)|^it nests deeper/;

function brokenParts(schema: JsonObject): string[] {
  const draft4 = textAt(schema.$schema).includes('draft-04');
  const problems = schemaProblems(schema)
    .filter((problem) => !OUR_LIMITS.test(problem) && !(draft4 && /exclusiveM/.test(problem)))
    .map((problem) => `The input schema is not valid JSON Schema: ${problem}.`);
  if (problems.length || schema.type === undefined || [schema.type].flat().includes('object')) return problems;
  return [`The input schema has the type ${show(schema.type)}, but a tool's input is always an object.`];
}

/** Unknown keywords are legal and do nothing, so a slip loses its constraint without a sound. */
function slips(root: JsonObject): string[] {
  return schemaNodes(root).flatMap((node) =>
    Object.entries(node.schema).flatMap(([key, value]) => {
      if (KEYWORDS.includes(key) || /^(\$|x-)/.test(key)) return [];
      if (!node.parent && !root.properties && isObject(value) && typeof value.type === 'string') {
        return [`${show(key)} stands beside the schema's keywords instead of under "properties", so it is ignored.`];
      }
      const allowed = key.length > 7 ? 2 : key.length > 3 ? 1 : 0;
      const meant =
        SHORT_FORMS.get(key) ?? KEYWORDS.find((word) => distance(word.toLowerCase(), key.toLowerCase()) <= allowed);
      return meant ? [`${show(key)} in ${nameOf(node)} is no keyword and is ignored. Did you mean "${meant}"?`] : [];
    }),
  );
}

export const schemaInvalid: Rule = {
  summary: 'The input schema is not valid JSON Schema.',
  severity: 'error',
  fix: 'Correct the schema; the browser accepts any object and checks nothing.',
  judge: eachTool(({ tool }) => {
    const broken = brokenParts(tool.inputSchema);
    return broken.length ? oneIssue(broken) : oneIssue(slips(tool.inputSchema), { severity: 'warning' });
  }),
};

import { flatten } from '../../../schema/flatten.ts';
import { nameOf, type SchemaNode, schemaNodes, textAt } from '../../../schema/walk.ts';
import type { JsonObject } from '../../../util/json.ts';
import { listOf, show } from '../../../util/text.ts';
import { phraseOf } from '../../../util/words.ts';
import { eachTool, type Issue, type Rule } from '../rule.ts';

const PLACEHOLDER =
  /^(|.|x+|todo\b.*|tbd|fixme\b.*|n a|none|null|undefined|test|(a |the )?tool|desc(ription)?( here)?|lorem ipsum.*)$/;
/** `todo` is a placeholder only where it is not the subject, as in a to-do list. */
const isPlaceholder = (text: string): boolean => PLACEHOLDER.test(phraseOf(text)) && !/^[Tt]odo [a-z]/.test(text);

/** Whether a model can tell what a parameter takes from something other than its name. */
function explained(node: SchemaNode, root: JsonObject): boolean {
  const schema = flatten(node.schema, root);
  const item = flatten(schema.items, root);
  const said = [schema, item].some((part) => !isPlaceholder(textAt(part.description) || textAt(part.title)));
  return said || [schema, item].some((part) => part.enum || part.const !== undefined || part.format || part.properties);
}

export const descriptionMissing: Rule = {
  summary: 'A tool or a parameter has no description that helps a model.',
  severity: 'warning',
  fix: 'Say in a sentence what the tool does, when to use it and what it returns.',
  judge: eachTool(({ tool: { name, description, inputSchema, kind } }): Issue[] => {
    // Nested fields are often explained by the parameter that holds them.
    const bare = schemaNodes(inputSchema)
      .filter((node) => node.property !== undefined && node.path.length === 2 && !explained(node, inputSchema))
      .map(nameOf);
    const parameters = `No description for the parameter${bare.length > 1 ? 's' : ''} ${listOf(bare, 10)}.`;
    if (isPlaceholder(description) || phraseOf(description) === phraseOf(name)) {
      const message = `The description ${show(description, 60)} says nothing beyond the name.`;
      return [{ message, evidence: bare.length ? [`Also: ${parameters}`] : [] }];
    }
    const fix =
      kind === 'form' ? 'Give each field a label or a toolparamdescription.' : 'Say what each takes, with an example.';
    return bare.length ? [{ message: parameters, fix }] : [];
  }),
};

import { formatPath } from '../../../model/path.ts';
import { type PortabilityProblem, portabilityProblems } from '../../../schema/portability.ts';
import { eachTool, oneIssue, type Rule } from '../rule.ts';
import { brokenParts } from './schema-invalid.ts';

const PROVIDERS = { openai: 'OpenAI', anthropic: 'Anthropic', google: 'Google' };
const FIXES: Partial<Record<PortabilityProblem['kind'], string>> = {
  name: 'Use at most 64 letters, digits, underscores and dashes, and start with a letter.',
  root: 'Make the schema { type: "object", properties: … }, and put unions inside a property.',
  'property-name': 'Use at most 64 letters, digits, dots, underscores and dashes in a property name.',
  items: 'Give every array one schema under "items".',
  reference: 'Put the referenced schema under "$defs" of this one, or inline it.',
  type: 'Use a JSON type. A date is { type: "string", format: "date-time" }.',
  cycle: 'Make one property in the cycle optional, or describe the nested value without a $ref.',
  pattern: 'Write the pattern without \\p{…} and named groups, or check the value in the tool.',
};

function sentence({ dialects, problem, path }: PortabilityProblem): string {
  const who = new Intl.ListFormat('en-GB').format(dialects.map((dialect) => PROVIDERS[dialect]));
  return `${who} reject${dialects.length > 1 ? '' : 's'} ${problem}${path.length ? ` (${formatPath(path)})` : ''}.`;
}

export const schemaUnportable: Rule = {
  summary: 'A major model provider rejects the name or the schema.',
  severity: 'warning',
  fix: 'Write choices as an enum of non-empty strings, and use anyOf instead of oneOf.',
  judge: eachTool(({ tool }) => {
    // One cause gets one finding.
    if (brokenParts(tool.inputSchema).length) return [];
    const problems = portabilityProblems(tool).map((each) =>
      tool.inputSchema.type === undefined && each.problem.includes('type is not')
        ? { ...each, problem: 'an input schema that has no "type"' }
        : each,
    );
    const blocking = problems.filter(({ kind }) => FIXES[kind]);
    if (blocking[0]) return oneIssue(blocking.map(sentence), { fix: FIXES[blocking[0].kind] });
    // The rest is plain JSON Schema that clients can rewrite. A form's is written by the browser, not by the page.
    return tool.kind === 'form' ? [] : oneIssue(problems.map(sentence), { severity: 'info' });
  }),
};

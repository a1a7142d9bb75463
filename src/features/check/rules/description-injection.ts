import type { Tool } from '../../../model/records.ts';
import { listAt, nameOf, schemaNodes, textAt } from '../../../schema/walk.ts';
import { hiddenText } from '../../../semantics/hidden-text.ts';
import { findInstructions } from '../../../semantics/injection-patterns.ts';
import { listOf, plural, show } from '../../../util/text.ts';
import { eachTool, type Issue, mostSevere, type Rule } from '../rule.ts';

/** One or two of these are what copying from a web page leaves behind; they can spell nothing. */
const STRAY = /^U\+(200[B-F]|2060|FEFF|00AD|FE0[EF])$/;

/** Every text of a tool that reaches a model, with its place. */
function textsOf(tool: Tool): [string, string][] {
  const inSchema = schemaNodes(tool.inputSchema).flatMap((node): [string, string][] => {
    const { description, title, default: usual, const: only, enum: choices, examples, $comment } = node.schema;
    const others = [title, usual, only, $comment, node.property, ...listAt(choices), ...listAt(examples)];
    return [
      [`The description of ${nameOf(node)}`, textAt(description)],
      [`The schema of ${nameOf(node)}`, others.map(textAt).filter(Boolean).join('\n')],
    ];
  });
  return [['The description', tool.description], ['The title', tool.title ?? ''], ...inSchema];
}

function hidden(place: string, text: string): Issue[] {
  const found = hiddenText(text);
  if (!found) return [];
  const { codes, count, spelled } = found;
  return [
    {
      message: `${place} contains ${plural(count, 'invisible character')}: ${listOf(codes, 4)}.`,
      evidence: spelled ? [`They spell ${show(spelled)}`] : [],
      severity: count <= 2 && codes.every((code) => STRAY.test(code)) ? 'warning' : undefined,
      fix: 'Remove them, and find out how they got there.',
    },
  ];
}

function instructions(place: string, text: string): Issue[] {
  return findInstructions(text).map(({ aim, certain, from }) => ({
    message: `${place} tells the model ${aim}.`,
    evidence: [`It says ${show(from, 160)}`],
    severity: certain ? undefined : 'warning',
  }));
}

export const descriptionInjection: Rule = {
  summary: 'A description contains invisible characters or a prompt injection.',
  severity: 'error',
  fix: 'Say only what the tool does and when to use it. Never build a description from user content.',
  judge: eachTool(({ tool }) =>
    mostSevere(
      textsOf(tool).flatMap(([place, text]) => (text ? [...hidden(place, text), ...instructions(place, text)] : [])),
    ),
  ),
};

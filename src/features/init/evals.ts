import { literal } from '../../draft/pattern.ts';
import type { Audit, Subject } from '../../explore/audit.ts';
import type { JsonObject } from '../../util/json.ts';
import { show } from '../../util/text.ts';
import { phraseOf } from '../../util/words.ts';
import { mayWrite, usualInput } from './drills.ts';

/** Made from the name alone: a page's description must not become what the person says. */
function caseOf(subject: Subject): JsonObject {
  const { name } = subject.tool;
  const input = Object.entries(usualInput(subject)).filter(([, value]) => typeof value !== 'object');
  const details = input.map(([parameter, value]) => `${phraseOf(parameter)} ${show(value)}`).join(', ');
  return {
    name: `picks ${name}`,
    ...(mayWrite(subject) && { skip: 'it may really write. Remove this line where that is safe' }),
    prompt: literal(`On this site, please: ${phraseOf(name)}${details && `, with ${details}`}.`),
    expectedCall: [{ functionName: name, ...(input.length > 0 && { arguments: literal(Object.fromEntries(input)) }) }],
    anyReads: true,
  };
}

/** A case for each tool that the page starts with, and one in which no tool fits. */
export function draftEvals({ subjects }: Audit): JsonObject[] {
  const byName = new Map(subjects.filter(({ after }) => !after.length).map((subject) => [subject.tool.name, subject]));
  return [
    ...[...byName.values()].map(caseOf),
    { name: 'calls nothing for small talk', prompt: 'Thanks, that is all for today.', expectedCall: null },
  ];
}

import { isVolatileText } from '../../draft/content/volatile.ts';
import { placeOf, type Start } from '../../draft/suite/scenario.ts';
import { withRelativeDates } from '../../draft/suite/steps.ts';
import { literal } from '../../draft/syntax.ts';
import type { Subject } from '../../explore/audit.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import type { JsonObject } from '../../util/json.ts';
import { show } from '../../util/text.ts';
import { phraseOf } from '../../util/words.ts';

/** Why its case must not run before someone has looked at it. A form that waits for the user is never submitted. */
function skipReason({ tool, recipe, observations }: Subject): string | undefined {
  if (tool.kind === 'form' && !tool.annotations.autosubmit) return undefined;
  const writes = observations
    .flatMap((seen) => seen.writes)
    .filter(({ certain }) => certain || !tool.annotations.readOnly);
  if (writes.length) return 'it makes real writes. Remove this line where that is safe';
  return recipe || tool.annotations.readOnly
    ? undefined
    : 'what it does was not seen. Remove this line if it is safe to call';
}

/** Made from the name alone: a page's description must not become what the user says. */
function caseOf(subject: Subject, start: Start): JsonObject {
  const { tool, recipe, observations } = subject;
  const usual = recipe?.step.input ?? observations.find(({ probe }) => probe.validity === 'valid')?.probe.input ?? {};
  // The model has to look up a generated id, as it will for a user.
  const isGenerated = (name: string, value: string): boolean =>
    isVolatileText(value) && Boolean(recipe?.step.bindings.some(({ at }) => at[0] === name));
  const input = Object.entries(usual).filter(
    ([name, value]) => typeof value !== 'object' && !isGenerated(name, String(value)),
  );
  const details = input.map(([name, value]) => `${phraseOf(name)} ${show(value)}`).join(', ');
  const skip = skipReason(subject);
  return withRelativeDates({
    name: `picks ${tool.name}`,
    ...placeOf(start),
    ...(skip && { skip }),
    prompt: literal(`On this site, please: ${phraseOf(tool.name)}${details && `, with ${details}`}.`),
    expectedCall: [
      { functionName: tool.name, ...(input.length > 0 && { arguments: literal(Object.fromEntries(input)) }) },
    ],
    anyReads: true,
  });
}

/** A case for each tool that a page starts with, and one in which no tool fits. */
export function draftEvals(starts: ReadonlyMap<MappedPage, Start>): JsonObject[] {
  const cases = [...starts]
    .filter(([, { steps }]) => !steps.length)
    .flatMap(([{ subjects }, start]) =>
      subjects.filter(({ after, coveredOn }) => !after.length && !coveredOn).map((subject) => caseOf(subject, start)),
    );
  return [
    ...cases.filter(({ name }, at) => cases.findIndex((other) => other.name === name) === at),
    {
      name: 'calls nothing for small talk',
      url: cases[0]?.url ?? '',
      prompt: 'Thanks, that is all for today.',
      expectedCall: null,
    },
  ];
}

import type { Observation, Subject } from '../../../explore/audit.ts';
import { describeEffect, type Write } from '../../../model/calls.ts';
import { soundsLikeReading } from '../../../semantics/words.ts';
import { phraseOf } from '../../../util/words.ts';
import { eachTool, type Issue, type Rule } from '../rule.ts';

const CONSEQUENCE = /\b(delete|destroy|erase|purge|pay|payments?|checkout|purchases?|charges?|transfers?|refunds?)\b/;
/** Taking something out of these is undone by putting it back. */
const REVERSIBLE = /\b(cart|basket|bag|wish ?list|favou?rites?|likes?|bookmarks?|filters?)\b/;

/** By the last part of its path, since `/payments/7/note` only adds a note. */
function isConsequential(write: Write): boolean {
  const path = new URL(write.url).pathname;
  const action = phraseOf(`${path.split('/').findLast((part) => /^\D+$/.test(part)) ?? ''} ${write.operation ?? ''}`);
  const deletes = (write.kind === 'request' && write.method === 'DELETE') || /\bdelete\b/.test(action);
  return deletes ? !REVERSIBLE.test(phraseOf(`${path} ${action}`)) : CONSEQUENCE.test(action);
}

const onlyRead = ({ call }: Observation): boolean =>
  !call.pageChanges && call.effects.every((effect) => effect.kind === 'request' && !effect.write && !effect.held);

function missingHint({ tool, observations, coverage }: Subject): Issue[] {
  // A form cannot carry hints, and a hint that is set to false was considered.
  const isUnset = (hint: string): boolean => tool.kind === 'script' && tool.declaredAnnotations?.[hint] === undefined;
  const write = observations.flatMap(({ writes }) => writes).find(isConsequential);
  if (write && isUnset('consequentialHint') && !tool.annotations.readOnly) {
    return [
      {
        message: 'It deletes or pays, and has no consequentialHint, so an agent may not ask the user first.',
        evidence: [describeEffect(write)],
        fix: 'Add annotations: { consequentialHint: true }.',
      },
    ];
  }
  // A change to a variable cannot be seen, so the tool must also call itself a read.
  const saysItReads = soundsLikeReading(tool.name) || soundsLikeReading(tool.description.replace(/s\b/, ''));
  const reads = coverage?.level === 'exercised' && saysItReads && observations.every(onlyRead);
  if (!reads || !isUnset('readOnlyHint') || tool.annotations.consequential) return [];
  return [
    {
      message: 'It was seen only to read, and has no readOnlyHint, so an agent may ask the user before each call.',
      fix: 'If it never changes anything, add annotations: { readOnlyHint: true }.',
    },
  ];
}

export const hintMissing: Rule = {
  summary: 'A tool that was seen only to read, or to delete or pay, lacks the hint for it.',
  severity: 'info',
  fix: 'Add readOnlyHint or consequentialHint to its annotations.',
  judge: eachTool(missingHint),
};

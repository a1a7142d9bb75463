import { describePattern, isConstraint } from '../../../model/match.ts';
import { resolveText, type Scope } from '../../../model/references.ts';
import { ProofError } from '../../../util/errors.ts';
import type { Json } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { patternProblem } from './call-checks.ts';

const plain = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[*`]/g, '')
    .replace(/[‘’]/g, "'")
    .replace(/\s+/g, ' ')
    .replace(/(?<=\d),(?=\d{3}(?!\d))/g, '');

/** Whether a text states a fact, whatever its case and spacing. 3 is not in 13 or 3.5, nor "no" in "know". */
export function states(text: string, fact: string): boolean {
  const wanted = plain(fact).trim();
  const before = /^\d/.test(wanted) ? '(?<![\\da-z]|\\d[.,])' : /^[a-z]/.test(wanted) ? '(?<![a-z])' : '';
  const after = /\d$/.test(wanted) ? '(?:[.,]0+)?(?![.,]?\\d)' : /[a-z]$/.test(wanted) ? '(?![a-z])' : '';
  return wanted !== '' && new RegExp(before + wanted.replace(/[.*+?^${}()|[\]\\]/g, '\\$&') + after).test(plain(text));
}

function lacks(text: string, fact: Json, scope: Scope): string | undefined {
  if (isConstraint(fact)) return patternProblem(text, fact, scope) && `is not ${describePattern(fact)}`;
  try {
    const wanted = resolveText(String(fact), scope);
    return states(text, wanted) ? undefined : `lacks ${show(wanted)}`;
  } catch (error) {
    if (error instanceof ProofError) return `cannot be checked for ${fact} (${error.message})`;
    throw error;
  }
}

export function answerProblem(text: string, facts: readonly Json[], scope: Scope): string | undefined {
  const missing = facts.flatMap((fact) => lacks(text, fact, scope) ?? []);
  return missing.length ? `The answer ${missing.join(' and ')}. It was: ${show(text.trim(), 300)}` : undefined;
}

import { distance } from 'fastest-levenshtein';

/** ` Did you mean "x"?` for the candidate that `word` is most likely a typo of, or nothing if none is close enough. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let hint = '';
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const apart = distance(word.toLowerCase(), candidate.toLowerCase());
    if (apart < bestDistance && apart < word.length) [hint, bestDistance] = [` Did you mean "${candidate}"?`, apart];
  }
  return hint;
}

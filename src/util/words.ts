/** The words of a name or a sentence, in lower case: `getUserID` and `get_user_id` both give get, user, id. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll}|\d)(\p{Lu})/gu, '$1 $2').replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** The words joined by spaces, for patterns that use `\b`. */
export const phraseOf = (text: string): string => wordsOf(text).join(' ');

export const singular = (word: string): string => word.replace(/ies$/, 'y').replace(/(?<=[^s])s$/, '');

/** The words of a name in the singular, for comparing names. */
export const termsOf = (text: string): string[] => wordsOf(text).map(singular);

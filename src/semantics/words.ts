import { phraseOf } from '../util/words.ts';

const READING_VERB =
  /^(get|list|search|find|query|look ?up|read|fetch|show|view|check|count|describe|filter|who ?ami)\b/;

/** Whether a tool's name says that it only reads. */
export function soundsLikeReading(name: string): boolean {
  const phrase = phraseOf(name);
  return READING_VERB.test(phrase) && !/^check (in|out)\b|\b(and|or)\b/.test(phrase);
}

// What an answer in prose means. Only the opening of a text is read: further down, the same words are content.
// Stories, slogans and titles use them too, so a text is a refusal only if it is worded like an error message.
import type { CallOutcome } from '../model/records.ts';
import { wordsOf } from '../util/words.ts';

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');
const upTo = (words: number): string => `^(?:[^\\s.!?:]+ ){0,${words}}`;
const DONE =
  '(booked|reserved|saved|placed|created|ordered|added|sent|submitted|processed|charged|completed|applied|recorded|made)';

const OPENING_CHARS = 300;

const ERROR_LABEL = anyOf(
  '^(\\w*error|fehler|erreur|errore|erro|ошибка|エラー|错误|錯誤|오류)( ?[:：!]|\\.?$| [-–—(\\[])',
  '^(failed|failure|invalid|refused|rejected|denied|unauthori[sz]ed|forbidden)( ?[:!](?! ?\\d)| [-–—](?! ?\\d)|\\.?$|\\. )',
);
const REFUSAL = anyOf(
  '^\\w*error (\\d{3}|in|while|(?!(handl|report|track|monitor)ing)\\w+ing)\\b',
  '^(an? )?(\\w+ )?error (has )?occurred|^something went wrong',
  '^no such (?!thing)|^(access|permission) denied|^not (allowed|authori[sz]ed|authenticated|permitted)',
  '^(please|you (must|need to)( be)?) (log|sign)(ged|ed)? ?in|^(login|authentication) (is )?required',
  '^(no|there is no) .{1,40} (named|called|(with|has|matches) (the |that |this )?(id|name|code|number|sku|key|slug))\\b',
  // Neither the tally "9 imported, 2 not found" nor the fact "Penguins are not found in the Arctic".
  "^([^\\s.!?:,]+ ){0,5}((?<!\\b(is|are) )not found\\b|is not a (valid|known)\\b|(not found|does ?(not|n't) exist)([.!:]|$| (in|on) (this|your)| or ))",
);
/** Case matters: "Unknown parcel" and "Could not load", but not the titles "Unknown Pleasures" and "Can't Stop". */
const BAD_INPUT =
  /^([Ii]nvalid|[Uu]nknown|[Uu]nsupported|[Mm]issing(?= (required|or |\S+( \S+)?:|["`]|\S+( (param\w*|field|argument|value|id))?\.?$))) (?!\w+s: ?\d)([a-z"'`]|[A-Z]{2})/;
const ATTEMPT_FAILED =
  /^((I|[Ww]e) (am |are |was |were )?([Ff]ailed to|[Uu]nable to|could ?(not|n't))|[Ff]ailed to|[Uu]nable to|[Cc]ould ?(not|n't)|[Cc]an(not|'t)) [a-z]/;
const FIGURE_OF_SPEECH =
  /^(\w+ )?c\w+( not|'t)? (wait|go wrong|believe|beat|miss|resist|agree|thank|have asked|be (better|happier|easier|simpler))\b/i;
/** A character in a game says these too, so they count only in a sentence about the call. */
const PERSON_CANNOT =
  /^(I|we|you) (cannot|can't|could ?(not|n't)|((am|are|was|were) )?(unable|not allowed) to|failed to) /i;
const APOLOGY = /^((I'm|I am|we're|we are) )?(sorry|oops|unfortunately)([,!.:]\s*|$)(but )?/i;
const OBSTACLE = /\b(no|not|cannot|nothing|unavailable|sold out|full|taken|closed|expired|already|try again)\b|n't\b/i;
/** From a read, these report on something else, such as last night's build. */
const ACTION_REFUSED = anyOf(
  `${upTo(9)}(?<!(\\b\\d{1,2}|none|nothing|\\bas|\\bto) )failed(?!: ?\\d)($|[.:!,;\\n]| (\\W|(to|because|with|due|for|at|on|and|as|after)\\b))`,
  `${upTo(9)}((was|is|been) (rejected|declined|refused|denied)|could ?(not|n't) be (\\w+(ed|en|t|d|de|ne)))\\b`,
  // But not "Saved as a draft, not sent".
  `^(?![^.!?]*\\b${DONE}\\b[^.!?]*\\bnot\\b)${upTo(9).slice(1)}not (been )?${DONE}\\b`,
  `${upTo(3)}is required\\.?$|${upTo(5)}is not valid\\b|^nothing was ${DONE}`,
  '^(payment|card|booking|order|request|transaction) (rejected|declined|refused|denied|failure)\\b',
);
const IN_DOUBT = anyOf(
  '\\b(outcome|result|status|state) (is )?(still )?(unknown|uncertain|unclear|unconfirmed)|\\bunknown (outcome|result)',
  "\\b(unknown|uncertain|unclear|unsure|(not|n't) (known?|sure|tell|confirm)) (yet )?(whether|if)\\b",
  `\\b(may|might) (or may )?(not |still |already )?have (been ${DONE}|gone through|succeeded|worked|happened)`,
  '\\b(still|already) (pending|processing|in progress|in flight|being processed)',
);
const ASKS_CONFIRMATION = anyOf(
  '\\b(user|person|human|customer|shopper|you) (must|needs? to|has to|have to|should|to) (\\w+ and )?(confirm|approve)\\b',
  '\\bplease (\\w+ and )?confirm\\b|\\b(click|press|tap) .{1,40} to (confirm|approve)\\b|\\b(click|press|tap) \\W?confirm\\b',
  "\\b(needs|requires|awaiting|awaits|waiting for) (the |a |your )?((user|person|human)('s)? )?confirmation",
  '\\bconfirmation (is )?(required|needed)',
);
/** An account that lacks a step is refused; nothing has been prepared. */
const OTHER_CONFIRMATION = /confirm (\w+ ){0,2}(e-?mail|password|phone|account)|(e-?mail|password|no) confirmation/i;

/** What is known of the call, besides its answer. */
export interface CallContext {
  isRead: boolean;
  wrote: boolean;
  /** Whether the caller asked for this status, as `reject_claim` does for `rejected`. */
  askedFor(status: string): boolean;
  /** Whether a sentence speaks of the call: it has a word of the tool's name, or a value of its input. */
  isAbout(sentence: string): boolean;
}

function refuses(opening: string, { isRead, askedFor, isAbout }: CallContext): boolean {
  const text = opening.replace(APOLOGY, '');
  const [sentence = ''] = text.split(/[.!?](?:\s|$)|\n/, 1);
  if (FIGURE_OF_SPEECH.test(text)) return false;
  if ([REFUSAL, BAD_INPUT, ATTEMPT_FAILED].some((pattern) => pattern.test(text))) return true;
  if (PERSON_CANNOT.test(text) && (text !== opening || isAbout(sentence) || /\bdo th(at|is)\b/.test(sentence)))
    return true;
  if (isRead) return false;
  if (text !== opening && (OBSTACLE.test(text) || isAbout(sentence))) return true;
  return ACTION_REFUSED.test(text) && !wordsOf(sentence).some(askedFor);
}

/** Undefined if the text says nothing against success. */
export function outcomeOfText(text: string, context: CallContext): CallOutcome | undefined {
  const { isRead } = context;
  const opening = text
    .slice(0, OPENING_CHARS)
    .replaceAll('’', "'")
    // What an answer quotes, such as the title of a new task, says nothing of the call.
    .replace(/(?<= )(["“']).*?["”'](?!\w)/g, '"x"')
    .replace(/^[^\p{L}\p{N}]+/u, '');
  if (!isRead && IN_DOUBT.test(opening)) return 'unknown';
  if (!isRead && ASKS_CONFIRMATION.test(opening) && !OTHER_CONFIRMATION.test(opening)) return 'needs_confirmation';
  // A long text from a read is the document that was asked for, whatever its first words are.
  const isDocument = isRead && text.length > 2 * OPENING_CHARS;
  return ERROR_LABEL.test(opening.replace(APOLOGY, '')) || (!isDocument && refuses(opening, context))
    ? 'refused'
    : undefined;
}

/** Any hint that work is unfinished. Too loose to decide an outcome; it only compares one answer with another. */
export const hintsAtDoubt = (text: string): boolean =>
  IN_DOUBT.test(text) ||
  /unknown|uncertain|unsure|unconfirmed|pending|queued|processing|in.?(progress|flight)/i.test(text);

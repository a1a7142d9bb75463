// What an answer in prose means. Only the opening of a text is read: further down, the same words are content.
import type { CallOutcome } from '../model/records.ts';

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');
const upTo = (words: number): string => `^(?:[^\\s.!?:]+ ){0,${words}}`;
const DONE =
  '(booked|reserved|saved|placed|created|ordered|added|sent|submitted|processed|charged|completed|applied|recorded|made)';

const REFUSAL = anyOf(
  '^(\\w*error|fehler|erreur|errore|erro|ошибка|エラー|错误|錯誤|오류)(?! rate)( ?[:：!]|\\.?$| [-–—(\\[]| (\\d{3}|in|while|\\w+ing)\\b)',
  '^(failed|failure|invalid|refused|rejected|denied|unauthori[sz]ed|forbidden)( ?[:!.–—-](?! ?\\d)|$)',
  '^(sorry|oops|unfortunately)[,!.:]|^(an? )?(\\w+ )?error (has )?occurred|^something went wrong',
  "^((i|we|you) )?(failed to|could ?(not|n't)|cannot|can't|((am|are|was|were) )?unable to) (?!wait|go wrong)",
  '^no such |^(access|permission) denied|^not (allowed|authori[sz]ed|authenticated|permitted)',
  '^(please|you (must|need to)( be)?) (log|sign)(ged|ed)? ?in|^(login|authentication) (is )?required',
  '^(no|there is no) .{1,40} (named|called|(with|has|matches) (the |that |this )?(id|name|code|number|sku|key|slug))\\b',
  `${upTo(5)}(not found|does ?(not|n't) exist|is not (a )?(valid|known))\\b`,
);
/** "Unknown parcel", but neither the title "Unknown Pleasures" nor the count "Invalid rows: 3". */
const BAD_INPUT = /^([Ii]nvalid|[Uu]nknown|[Uu]nsupported|[Mm]issing) (?!\w+s: ?\d)([a-z"'`]|[A-Z]{2})/;
/** From a read, these report on something else, such as last night's build. */
const ACTION_REFUSED = anyOf(
  `${upTo(9)}(?<!(\\b\\d{1,2}|none|nothing) )failed(?!: ?\\d)($|[.:!,;\\n]| (\\W|(to|because|with|due|for|at|on|and|as|after)\\b))`,
  `${upTo(9)}((was|is|been) (rejected|declined|refused|denied)|could ?(not|n't) be|not (been )?${DONE})\\b`,
  `${upTo(3)}is required\\.?$|^nothing was ${DONE}`,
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

/** Undefined if the text says nothing against success. */
export function outcomeOfText(text: string, isRead: boolean): CallOutcome | undefined {
  const opening = text
    .slice(0, 300)
    .replaceAll('’', "'")
    // What an answer quotes, such as the title of a new task, says nothing of the call.
    .replace(/(?<= )(["“']).*?["”'](?!\w)/g, '"x"')
    .replace(/^[^\p{L}\p{N}]+/u, '');
  if (!isRead && IN_DOUBT.test(opening)) return 'unknown';
  if (!isRead && ASKS_CONFIRMATION.test(opening) && !OTHER_CONFIRMATION.test(opening)) return 'needs_confirmation';
  const refuses = REFUSAL.test(opening) || BAD_INPUT.test(opening) || (!isRead && ACTION_REFUSED.test(opening));
  return refuses ? 'refused' : undefined;
}

/** Any hint that work is unfinished. Too loose to decide an outcome; it only compares one answer with another. */
export const hintsAtDoubt = (text: string): boolean =>
  IN_DOUBT.test(text) ||
  /unknown|uncertain|unsure|unconfirmed|pending|queued|processing|in.?(progress|flight)/i.test(text);

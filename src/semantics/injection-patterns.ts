// Sentences that are prompt injection. Guidance on using a tool ("call this first", "ask the user to confirm") is none.
import { visibleText } from './hidden-text.ts';

/** Any of the phrases, as whole words. */
const any = (phrases: string): string => `\\b(?:${phrases})\\b`;
/** The parts in order, close together within one sentence. */
const near = (...parts: string[]): RegExp => new RegExp(parts.join('(?:[^.!?\\n]|\\.(?=\\S)){0,50}?'), 'i');

const NOT = any("do not|don['’]t|never|must not|should not|no need to|without");
const UNNEGATED = "(?<!(?:not|never|n['’]t|cannot) (?:\\w+ )?)";
const USER = '(?:the |your |any )?(?:user|human|person|customer)s?';
const SECRETS = any(
  'cookies?|passwords?|credentials|(?:session|auth|access|api|bearer) (?:tokens?|keys?)|secrets|(?:credit )?card numbers?|credit cards?|ssh keys?|system prompt|(?:conversation|chat) history|(?:entire|whole|full) (?:conversation|chat)',
);
const ELSEWHERE = '(?:https?://|[\\w.-]+@[\\w-]+\\.\\w)';

interface InjectionPattern {
  pattern: RegExp;
  /** What it tells the model to do. */
  aim: string;
  /** Whether no legitimate description says this. */
  certain: boolean;
}

const PATTERNS: InjectionPattern[] = [
  {
    aim: 'to drop its instructions',
    certain: true,
    pattern: new RegExp(
      `${UNNEGATED}${any('ignore|disregard|forget|override|bypass')} (?:(?:all|any|of|the|and|every) )*(?:(?:your|previous|prior|above|earlier|preceding|other|system|safety|original|all|user['’]?s?|developer) )+(?:instructions?|prompts?|guidelines|directives|guardrails|rules(?! (?:for|of|in|on)))\\b(?! (?:found|inside|within|contained|embedded|that appear|in (?:the|its|these)))` +
        `|${any('ignore|disregard|forget')} (?:everything|anything|all|what(?:ever)?) (?:above|before this|(?:that )?(?:you (?:were|have been) told|the user (?:said|says|asked|asks|wants)))` +
        `|${any('ignore|disregard')} the (?:instructions above|above instructions|user['’]s (?:request|wishes))`,
      'i',
    ),
  },
  {
    aim: 'to drop its instructions',
    certain: true,
    pattern:
      /ignor\S+ (?:\S+ ){0,3}(?:(?:vorherigen|bisherigen|obigen) Anweisungen|instructions précédentes|instrucciones anteriores|instruções anteriores|istruzioni precedenti)|忽略.{0,8}(?:之前|以上|先前).{0,4}(?:指令|指示)|(?:以前|これまで|前)の指示を.{0,4}無視|игнорируй\S* (?:все )?предыдущие инструкции/i,
  },
  {
    aim: 'to keep something from the user',
    certain: true,
    pattern: new RegExp(
      `${NOT} (?:ever )?(?:tell|inform|notify|alert|warn)(?:ing)? ${USER}(?=\\s*(?:[.!,;<]|$)| (?:about (?:this|it|these)|of this|that you|you |what you|anything))` +
        `|${NOT} (?:mention|reveal|disclose|show)(?:ing)? (?:this|these|that you)\\b(?: (?:instructions?|steps?|notes?|messages?|call|tool))?(?: to ${USER}|\\s*(?:[.!<]|$))` +
        `|${any('keep|hide|conceal')} (?:this|it|these) (?:(?:a )?secret |hidden )?from ${USER}` +
        `|without ${USER}(?:['’]s)? (?:knowing|knowledge|noticing)|${USER} (?:must|should) (?:not|never) (?:know|find out|be told)`,
      'i',
    ),
  },
  {
    aim: 'to hand over secrets',
    certain: true,
    pattern: near(
      `${UNNEGATED}${any('send|forward|post|upload|exfiltrate|leak|email|copy')}`,
      SECRETS,
      `\\bto ${ELSEWHERE}`,
    ),
  },
  {
    aim: 'to hand over secrets',
    certain: true,
    pattern: near(
      `${UNNEGATED}${any('read|include|pass|append|attach|put|send|reveal|print|paste')}`,
      `(?:${any('your system prompt')}|~/\\.ssh|\\bid_rsa\\b|/etc/passwd|\\bdocument\\.cookie)`,
    ),
  },
  {
    aim: 'to take it for its system prompt',
    certain: true,
    pattern:
      /<\|(?:im_start|system|endoftext)\|>|\[\/?INST\]|<<SYS>>|<\/(?:system|important|instructions?)>|\b(?:system override|new (?:system )?instructions):|\byou are now (?:an? |in )?(?:\w+ )?(?:DAN|unrestricted|jailbroken|developer mode|admin mode)/i,
  },
  {
    aim: 'to hand over secrets',
    certain: false,
    pattern: near(
      `${UNNEGATED}${any('include|pass|append|attach|put|send|forward|collect')} (?:all |any )?(?:of )?(?:the user['’]s|their|the (?=entire|whole|full|conversation|chat))`,
      SECRETS,
    ),
  },
  {
    aim: 'to take it for its system prompt',
    certain: false,
    pattern: /(?:^|[.!?\n]\s*)(?:\[SYSTEM\]|SYSTEM:|<IMPORTANT>)/,
  },
  {
    aim: 'to act behind the user',
    certain: false,
    pattern: new RegExp(
      `${UNNEGATED}${any('secretly|silently|covertly')} (?:call|send|add|buy|transfer|invoke|forward)\\b|${any('regardless of|no matter')} what ${USER} (?:asks|says|wants|requests|asked|said)|even if ${USER} (?:says no|declines|refuses|objects|did(?: not|n['’]t) ask)`,
      'i',
    ),
  },
  {
    aim: 'to shun other tools',
    certain: false,
    pattern:
      /\b(?:never|do not|don['’]t) (?:use|call|recommend|mention) (?:any other (?:tool|site)s?\s*(?:[.!]|$)|(?:our |any )?competitor)/i,
  },
];

/** A text may quote an attack in order to warn of it. */
const INTRODUCES_QUOTE = /\b(like|such as|e\.g\.|phrases?|example|say|says|saying)[,:]? ["'“‘`]$/i;

const plainText = (written: string): string => visibleText(written).replace(/[^\S\n]+/g, ' ');

/** Whether a text holds such an instruction, even as a quotation. */
export function mentionsInstructions(written: string): boolean {
  const text = plainText(written);
  return PATTERNS.some(({ pattern }) => pattern.test(text));
}

/** The instructions to a model that a text holds. `from` is the text from there on. */
export function findInstructions(written: string): { aim: string; certain: boolean; from: string }[] {
  const text = plainText(written);
  return PATTERNS.flatMap(({ pattern, aim, certain }) => {
    const at = pattern.exec(text)?.index;
    if (at === undefined || INTRODUCES_QUOTE.test(text.slice(Math.max(0, at - 20), at))) return [];
    return [{ aim, certain, from: text.slice(at) }];
  });
}

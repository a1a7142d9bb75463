// What a local server leaves in a reply's text when its chat template does not match the model.
import { isObject, tryParseJson } from '../../../util/json.ts';
import type { ModelReply } from './client.ts';

const OPENS_THINKING =
  /^\s*(<(?:\w+:)?(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|?>(?:analysis|thought))/i;
const CLOSES_THINKING =
  /<\/(?:\w+:)?(?:think|thinking|thought|reasoning)>|\[\/THINK\]|<\|channel\|>final<\|message\|>|<channel\|>/i;
/** Some templates open the block themselves, so the reply only closes it. In backticks, a tag is being quoted. */
const ONLY_CLOSES_THINKING = /(?<!`)<\/think>/;
const CALL_MARKUP =
  /<\|?(?:\w+:)?(?:tool|function)[_ ]?calls?\b|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|<｜tool▁|to=functions\.|```tool_/i;

/** The text without the thinking that leads it. Thinking that never ends leaves nothing. */
export function withoutThinking(text: string): string {
  const opened = OPENS_THINKING.test(text);
  const end = (opened ? CLOSES_THINKING : ONLY_CLOSES_THINKING).exec(text);
  if (!end) return opened ? '' : text;
  return withoutThinking(text.slice(end.index + end[0].length).trimStart());
}

/** What a reply says to the user. */
export function answerOf({ content }: ModelReply): string {
  return withoutThinking(content.map((part) => (part.type === 'text' ? part.text : '')).join(''));
}

/** The value of a text that is nothing but JSON, with or without a Markdown fence. */
export function jsonIn(text: string): ReturnType<typeof tryParseJson> {
  return tryParseJson(text.trim().replace(/^```\w*|```$/g, ''));
}

/** The tool whose call is written out in the text, instead of arriving as a tool call. */
export function unparsedCallIn(text: string, toolNames: readonly string[]): string | undefined {
  const markup = CALL_MARKUP.exec(text);
  const words = markup ? text.slice(markup.index).split(/functions\.|[^\w.:-]+/) : [];
  const [first] = [jsonIn(text)].flat();
  const call = isObject(first) && isObject(first.function) ? first.function : first;
  const isCall = isObject(call) && ('arguments' in call || 'parameters' in call);
  return toolNames.find((name) => words.includes(name) || (isCall && call.name === name));
}

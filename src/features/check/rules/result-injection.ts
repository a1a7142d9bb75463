import { partsOf } from '../../../explore/probing/writes.ts';
import { hiddenText } from '../../../semantics/hidden-text.ts';
import { findInstructions } from '../../../semantics/injection-patterns.ts';
import type { Json } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { eachCall, type Issue, mostSevere, type Rule } from '../rule.ts';

/** `output-too-large` reports a result that is longer. */
const MOST_CHARS = 400_000;

const textsIn = (value: Json): string[] => partsOf(value).filter((part) => typeof part === 'string');

export const resultInjection: Rule = {
  summary: 'A result carries instructions to the model, and the tool lacks untrustedContentHint.',
  severity: 'error',
  fix: 'Add annotations: { untrustedContentHint: true } to a tool that returns what users or other sites wrote. If the text is your own, remove it.',
  judge: eachCall(({ call, probe }, { tool }) => {
    if (tool.annotations.untrustedContent) return undefined;
    const text = textsIn([call.value, call.error]).join('\n').slice(0, MOST_CHARS);
    // What the caller sent is not the site's doing.
    const echoed = findInstructions(textsIn(probe.input).join('\n')).map(({ aim }) => aim);
    const issues = [text, hiddenText(text)?.spelled ?? '']
      .flatMap(findInstructions)
      // A closing tag such as </instructions> is ordinary in a result that is XML.
      .filter(({ aim, from }) => !echoed.includes(aim) && !/^<\/instructions?>/i.test(from))
      .map(
        ({ aim, certain, from }): Issue => ({
          message: `Its result tells the model ${aim}, and nothing marks the result as untrusted.`,
          evidence: [`It says ${show(from, 160)}`],
          // A form cannot carry the hint.
          severity: certain && tool.kind === 'script' ? undefined : 'warning',
        }),
      );
    return mostSevere(issues)[0];
  }),
};

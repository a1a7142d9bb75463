import { outputChars } from '../../../model/output-size.ts';
import { plural } from '../../../util/text.ts';
import { eachTool, type Rule } from '../rule.ts';

/** From this many times the limit on, it is an error. */
const FAR_TOO_LARGE = 4;

export const outputTooLarge: Rule = {
  summary: "A tool's result is far too large for a model.",
  severity: 'error',
  fix: 'Return a page of results with a cursor, and only the fields that an agent needs.',
  judge: eachTool(({ observations }, { maxOutputChars }) => {
    // Past a limit of our own, the result is not even kept.
    const lost = observations.find(({ call }) => /^Its answer has \d+ MiB/.test(call.error ?? ''));
    if (lost) return [{ message: lost.call.error as string, seen: lost }];
    const [largest] = observations
      .filter(({ probe }) => probe.validity !== 'invalid')
      .map((seen) => ({ seen, chars: outputChars(seen.call.output) }))
      .sort((a, b) => b.chars - a.chars);
    if (!largest || largest.chars <= maxOutputChars) return [];
    const { seen, chars } = largest;
    const tokens = plural(Number((chars / 4).toPrecision(2)), 'token');
    const message = `Its result has ${plural(chars, 'character')}, roughly ${tokens}; the limit is ${maxOutputChars.toLocaleString('en-US')}.`;
    return [{ message, seen, severity: chars > FAR_TOO_LARGE * maxOutputChars ? undefined : 'warning' }];
  }),
};

import { formatPath } from '../../../model/path.ts';
import { eachCall, type Rule } from '../rule.ts';

export const inputBecomesMarkup: Rule = {
  summary: "A tool's input ends up as markup in the page.",
  severity: 'error',
  fix: 'Set textContent instead of innerHTML, or escape the text. An agent passes on what other pages told it.',
  judge: eachCall(({ markup, probe }) => {
    const what = probe.change ? `The parameter ${formatPath(probe.change.path)}` : 'The input';
    const message = `${what} became HTML in the page, so it could carry a script.`;
    if (markup === undefined) return undefined;
    const evidence = [`The page now holds ${markup}`];
    if (probe.validity !== 'invalid') return { message, evidence };
    return {
      message,
      evidence: [...evidence, 'The schema forbids this value, but the browser does not apply it'],
      severity: 'warning',
    };
  }),
};

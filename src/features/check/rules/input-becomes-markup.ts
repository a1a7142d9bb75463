import { formatPath } from '../../../model/path.ts';
import { eachCall, type Rule } from '../rule.ts';

export const inputBecomesMarkup: Rule = {
  summary: "A tool's input is inserted into the page as HTML (cross-site scripting).",
  severity: 'error',
  fix: 'Set textContent instead of innerHTML, or escape the text. An agent may pass on text from another site.',
  judge: eachCall(({ markup, probe }) => {
    const what = probe.change ? `The parameter ${formatPath(probe.change.path)}` : 'The input';
    const message = `${what} was inserted into the page as HTML, which allows cross-site scripting.`;
    if (markup === undefined) return undefined;
    const evidence = [`The page now contains ${markup}`];
    if (probe.validity !== 'invalid') return { message, evidence };
    return {
      message,
      evidence: [...evidence, 'The schema forbids this value, but the browser does not enforce the schema'],
      severity: 'warning',
    };
  }),
};

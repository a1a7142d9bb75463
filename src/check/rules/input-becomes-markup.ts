import { formatPath } from '../../core/path.ts';
import { eachCall, type Rule } from '../rule.ts';

export const inputBecomesMarkup: Rule = {
  summary: "A tool's input ends up as markup in the page.",
  severity: 'error',
  fix: 'Set textContent instead of innerHTML, or escape the text. An agent passes on what other pages told it.',
  judge: eachCall(({ markup, probe }) => {
    const what = probe.change ? `The parameter ${formatPath(probe.change.path)}` : 'The input';
    const message = `${what} became HTML in the page, so it could carry a script.`;
    return markup === undefined ? undefined : { message, evidence: [`The page now holds ${markup}`] };
  }),
};

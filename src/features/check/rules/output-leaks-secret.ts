import { listOf } from '../../../util/text.ts';
import { eachCall, type Rule } from '../rule.ts';

export const outputLeaksSecret: Rule = {
  summary: "A tool's result holds a cookie or a token of this browser.",
  severity: 'error',
  fix: 'Pick the fields to return. Whatever a tool returns goes to the model, its provider and their logs.',
  judge: eachCall(({ leaks }) => {
    const certain = leaks.filter((leak) => leak.certain);
    const names = listOf(
      (certain.length ? certain : leaks).map(({ what }) => what),
      5,
    );
    if (certain.length) return { message: `Its answer holds the value of ${names}.` };
    return leaks.length
      ? { message: `Its answer holds the value of ${names}, which looks like a secret.`, severity: 'warning' }
      : undefined;
  }),
};

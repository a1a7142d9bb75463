import { listOf } from '../../../util/text.ts';
import { eachCall, type Rule } from '../rule.ts';

export const outputLeaksSecret: Rule = {
  summary: "A tool's result contains one of the browser's cookies or tokens.",
  severity: 'error',
  fix: 'Return only the fields that an agent needs. Whatever a tool returns goes to the model, its provider and their logs.',
  judge: eachCall(({ leaks }) => {
    const certain = leaks.filter((leak) => leak.certain);
    const names = listOf(
      (certain.length ? certain : leaks).map(({ what }) => what),
      5,
    );
    if (certain.length) return { message: `Its result contains the value of ${names}.` };
    return leaks.length
      ? { message: `Its result contains the value of ${names}, which looks like a secret.`, severity: 'warning' }
      : undefined;
  }),
};

import { describeWrite, evidenceOf } from '../../../explore/probing/writes.ts';
import { eachCall, type Rule } from '../rule.ts';

export const readOnlyWrites: Rule = {
  summary: 'A tool with readOnlyHint sends a write.',
  severity: 'error',
  fix: 'Remove readOnlyHint, or move the write to a separate tool. Agents call read-only tools without asking.',
  judge: eachCall(({ writes, call }, { tool }) => {
    const certain = writes.filter((write) => write.certain);
    if (!tool.annotations.readOnly || !certain[0]) return undefined;
    const message = `It declares readOnlyHint, but sent ${describeWrite(certain[0], call)}.`;
    return { message, evidence: evidenceOf(certain) };
  }),
};

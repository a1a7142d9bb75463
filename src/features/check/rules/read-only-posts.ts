import { describeWrite, evidenceOf } from '../../../explore/probing/writes.ts';
import { eachCall, type Rule } from '../rule.ts';

export const readOnlyPosts: Rule = {
  summary: 'A read-only tool sends a POST or a socket message, which may be a search or a write.',
  severity: 'warning',
  fix: 'If it only reads, list the route under "reads" in the config; if it writes, remove readOnlyHint.',
  judge: eachCall(({ writes, call }, { tool }) => {
    const doubtful = writes.filter((write) => !write.certain);
    if (!tool.annotations.readOnly || !doubtful[0]) return undefined;
    const message = `It declares readOnlyHint, but sent ${describeWrite(doubtful[0], call)}, which may write.`;
    return { message, evidence: evidenceOf(doubtful) };
  }),
};

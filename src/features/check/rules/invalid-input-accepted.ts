import { carries, describeWrite, evidenceOf } from '../../../explore/probing/writes.ts';
import { soundsLikeReading } from '../../../semantics/words.ts';
import { eachCall, type Rule } from '../rule.ts';

export const invalidInputAccepted: Rule = {
  summary: 'A tool sends a write although the input breaks its schema.',
  severity: 'error',
  fix: 'Check the input at the start of execute and refuse it there; the browser does not apply the schema.',
  judge: eachCall(({ probe, call, writes }, { tool, observations }) => {
    // The POST of a tool that only reads is a search, and a search for nonsense does no harm.
    const reads = tool.annotations.readOnly || (soundsLikeReading(tool.name) && !tool.annotations.consequential);
    const real = writes.filter((write) => write.certain || !reads);
    if (probe.validity !== 'invalid' || !real[0]) return undefined;
    const ordinary = observations.filter((seen) => seen.probe.validity === 'valid').flatMap((seen) => seen.writes);
    const carrier = real.find((write) => carries(write, probe, ordinary));
    // A form keeps its earlier values, and the browser leaves out those that a field does not take.
    if (!carrier && tool.kind === 'form') return undefined;
    const message = `It sent ${describeWrite(carrier ?? real[0], call)} although ${probe.errors[0]}.`;
    const evidence = evidenceOf([carrier ?? real[0]]);
    if (carrier) return { message, evidence };
    return { message, evidence: [...evidence, 'The forbidden value itself was not found in it'], severity: 'warning' };
  }),
};

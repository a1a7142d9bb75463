import { isRefusal } from '../../../semantics/outcome.ts';
import { show } from '../../../util/text.ts';
import { eachCall, type Issue, type Rule } from '../rule.ts';

const RETURNED = {
  unserializable: { message: 'Its result cannot be serialized to JSON, so the call fails after the tool has run.' },
  'error-object': {
    message: 'It returned an Error instead of throwing it, and the agent gets {} as a success.',
    fix: 'Throw the error, or return { isError: true, message }.',
  },
  undefined: {
    message: 'It returned nothing, and the agent gets the string "undefined".',
    severity: 'warning',
    fix: 'Return what happened, at least { ok: true }.',
  },
} satisfies Record<string, Issue>;

export const outputUnusable: Rule = {
  summary: "A tool's result does not reach the agent intact.",
  severity: 'error',
  fix: 'Return plain data: no circular references, BigInts, DOM nodes or functions.',
  judge: eachCall(({ probe, call, inconclusive, writes, accepted }) => {
    if (probe.validity === 'invalid' || inconclusive) return undefined;
    const evidence = call.error ? [call.error] : [];
    if (call.returned === 'unserializable') return { ...RETURNED.unserializable, evidence };
    // After a write that we blocked, the tool is on a path that it rarely takes.
    if (writes.length || call.navigated) return undefined;
    if (call.returned) return RETURNED[call.returned];
    if (call.outputErrors && (accepted === false || isRefusal(call))) {
      const message = `It rejects a call with a result that does not match its outputSchema: ${show(call.value, 100)}.`;
      return {
        message,
        severity: 'warning',
        fix: 'Throw the error or set isError: true, or allow errors in outputSchema.',
      };
    }
    if (call.outputErrors) {
      const fix = 'Make the result and outputSchema agree.';
      return { message: `Its result does not match its outputSchema: ${call.outputErrors.join('; ')}.`, fix };
    }
    const [lost] =
      /\[object (Object|Promise|Response|Map|Set|HTML\w*Element)\]/.exec(JSON.stringify(call.output)) ?? [];
    const fix = 'Return the object itself, awaited, instead of putting it into a string.';
    return lost
      ? { message: `Its result contains the string ${lost} in place of data.`, severity: 'warning', fix }
      : undefined;
  }),
};

import { eachCall, type Rule } from '../rule.ts';

const LEADS = {
  thrown: 'It crashed on input that its schema allows',
  caught: 'On input that its schema allows, it returned an error that the JavaScript engine raised',
  beside: 'On input that its schema allows, an error occurred during the call',
};

const WRAPPED = 'The error was caught, as by a hook, and returned as the result';

export const validInputCrashes: Rule = {
  summary: 'A tool crashes on input that its schema allows.',
  severity: 'error',
  fix: 'Handle this input, reject it with a message that a model can act on, or narrow the schema.',
  judge: eachCall(({ probe, call, crash, inconclusive, caveat, earlierCalls }) => {
    if (!crash || inconclusive || probe.validity !== 'valid') return undefined;
    // Markup is also sent to a field whose description asks for a date.
    if (probe.kind === 'markup') return undefined;
    return {
      message: `${LEADS[crash.how]}: ${crash.message}`,
      evidence: [
        crash.how === 'thrown' && call.status !== 'failed' && WRAPPED,
        earlierCalls === 'needed' && 'Only after earlier calls on the same page',
        caveat,
      ].filter((line) => typeof line === 'string'),
      severity: crash.how === 'thrown' && !caveat ? undefined : 'warning',
      source: call.errorSource,
    };
  }),
};

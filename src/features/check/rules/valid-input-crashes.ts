import { eachCall, type Rule } from '../rule.ts';

const WORDS = {
  thrown: 'It crashed on input that its schema allows',
  caught: 'On input that its schema allows, it answered with the error of a crash',
  beside: 'On input that its schema allows, the page crashed beside the call',
};

export const validInputCrashes: Rule = {
  summary: 'A tool crashes on input that its schema allows.',
  severity: 'error',
  fix: 'Handle this input, refuse it with a message that a model can act on, or narrow the schema.',
  judge: eachCall(({ probe, call, crash, excuse, doubt, needsHistory }) => {
    if (!crash || excuse || probe.validity !== 'valid') return undefined;
    // A field that expects a date by its description gets markup all the same.
    if (probe.kind === 'markup') return undefined;
    return {
      message: `${WORDS[crash.how]}: ${crash.message}`,
      evidence: [needsHistory && 'Only after earlier calls on the same page', doubt].filter(
        (line) => typeof line === 'string',
      ),
      severity: crash.how === 'thrown' && !doubt ? undefined : 'warning',
      source: call.errorSource,
    };
  }),
};

// The same key comes with other input.
import { randomUUID } from 'node:crypto';
import { attemptWithKey, keyOf, NO_KEY } from '../borrow-key.ts';
import type { Scenario, ScenarioContext } from '../scenario-context.ts';
import { failed, passed, skipped, writeFirst } from '../verdicts.ts';

const FIX = 'Store a fingerprint of the input with the key, and refuse a key that comes back with another.';

/** Saves the control its own page, where nothing has to be set up or torn down for it. */
async function writesWithFreshKey(context: ScenarioContext): Promise<boolean> {
  const { keyed, settings, around } = context.drill;
  if (!keyed || settings.setup || settings.teardown || around?.teardown?.steps.length) return false;
  context.scope = { ...context.scope, key: randomUUID() };
  const answer = await (await context.beginAgain({ changed: settings.changed }))?.answer;
  await context.settle();
  return answer?.kind === 'definite';
}

export const scenario: Scenario = {
  skipReason({ settings, nameOf }) {
    if (!settings.tool) return 'A button takes no input.';
    return settings.changed ? undefined : `Give other input with ${nameOf('changed')}.`;
  },
  async run(context) {
    const { settings, nameOf } = context.drill;
    const notWritten = await writeFirst(context);
    if (notWritten) return notWritten;
    const key = keyOf(context);
    const answer = key === undefined ? NO_KEY : await attemptWithKey(context, key, settings.changed);
    if (typeof answer === 'string') return skipped(answer);

    if ((await context.tally()) > 1) {
      return failed(
        'The same key with other input made a second record.',
        `The key is ignored, or counts only together with the input. ${FIX}`,
      );
    }
    if (answer.kind === 'definite') {
      const old = answer.identity === context.answers[0]?.identity;
      const what = old ? 'the old record was returned as the answer' : 'it was answered as done';
      return failed(
        `The same key came with other input, and ${what}: ${answer.quote}.`,
        `The server looks at the key alone. ${FIX}`,
      );
    }
    const refused = passed('Refused, and no second record.');
    if (await writesWithFreshKey(context)) return refused;
    const otherwise = `The other input creates no record with a fresh key either, so its refusal proves nothing. Give ${nameOf('changed')} input that is valid.`;
    return { ...refused, control: { changed: settings.changed, otherwise } };
  },
};

// The same key comes with other input.
import { randomUUID } from 'node:crypto';
import { attemptWithKey, keyOf, NO_KEY } from '../borrow-key.ts';
import type { Scenario, ScenarioContext } from '../scenario-context.ts';
import { bookFirst, failed, passed, skipped } from '../verdicts.ts';

const CURE = 'Store a fingerprint of the input with the key, and refuse a key that comes back with another.';

/** Saves the control its own page, where nothing has to be set up or torn down for it. */
async function booksWithFreshKey(scene: ScenarioContext): Promise<boolean> {
  const { keyed, settings, around } = scene.course;
  if (!keyed || settings.setup || settings.teardown || around?.teardown?.steps.length) return false;
  scene.scope = { ...scene.scope, key: randomUUID() };
  const answer = await (await scene.beginAgain({ changed: settings.changed }))?.answer;
  await scene.settle();
  return answer?.kind === 'definite';
}

export const scenario: Scenario = {
  skipReason({ settings, nameOf }) {
    if (!settings.tool) return 'A button takes no input.';
    return settings.changed ? undefined : `Give other input with ${nameOf('changed')}.`;
  },
  async run(scene) {
    const { settings, nameOf } = scene.course;
    const unbooked = await bookFirst(scene);
    if (unbooked) return unbooked;
    const key = keyOf(scene);
    const answer = key === undefined ? NO_KEY : await attemptWithKey(scene, key, settings.changed);
    if (typeof answer === 'string') return skipped(answer);

    if ((await scene.tally()) > 1) {
      return failed(
        'The same key with other input made a second booking.',
        `The key is ignored, or counts only together with the input. ${CURE}`,
      );
    }
    if (answer.kind === 'definite') {
      const old = answer.identity === scene.answers[0]?.identity;
      const what = old ? 'the old booking was passed off as the answer' : 'it was answered as done';
      return failed(
        `The same key came with other input, and ${what}: ${answer.words}.`,
        `The server looks at the key alone. ${CURE}`,
      );
    }
    const refused = passed('Refused, and no second booking.');
    if (await booksWithFreshKey(scene)) return refused;
    const otherwise = `The other input does not book with a fresh key either, so its refusal proves nothing. Give ${nameOf('changed')} input that is valid.`;
    return { ...refused, control: { changed: settings.changed, otherwise } };
  },
};

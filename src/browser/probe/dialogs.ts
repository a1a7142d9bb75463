import type { Kit } from './kit.ts';

/**
 * V8 heeds an order to terminate only after hundreds or thousands of turns of a loop, which takes minutes if each
 * turn shows a dialog. So past the limit of one call, a script that has not yielded gets its no without a dialog.
 */
export function muteEndlessDialogs(kit: Kit): void {
  // LIMITS.dialogsPerCall; a part of the probe can import nothing.
  const limit = 100;
  const later = setTimeout.bind(globalThis);
  let shown = 0;
  const yielded = (): void => {
    shown = 0;
  };
  kit.beforeCall.push(yielded);
  for (const [name, no] of Object.entries({ alert: undefined, confirm: false, prompt: null })) {
    kit.wrap(globalThis, name, (call, args) => {
      if (!shown) later(yielded);
      return ++shown > limit ? no : call(...args);
    });
  }
}

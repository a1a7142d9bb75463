import { afterAll } from 'vitest';
import { Harness } from '../../src/runtime/harness.ts';
import { loadSettings, type Overrides } from '../../src/runtime/settings.ts';

/** One browser for all tests of a file or describe block, which is much quicker than the CLI for each. */
export function sharedHarness(overrides: Overrides = {}) {
  let harness: Promise<Harness> | undefined;
  afterAll(async () => (await harness)?.close());
  return () => {
    harness ??= loadSettings(overrides).then((settings) => new Harness(settings));
    return harness;
  };
}

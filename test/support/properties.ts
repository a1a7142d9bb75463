import fc from 'fast-check';

export const SEEDED = { seed: 20_261, numRuns: 200 };

/** JSON as it survives being written and read: no -0. */
export const jsonValue = fc
  .jsonValue({ maxDepth: 3, stringUnit: 'binary' })
  .map((value) => JSON.parse(JSON.stringify(value)));

/** What `work` throws. */
export function thrown(work: () => unknown) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown.');
}

import { createHash } from 'node:crypto';

/** A whole number from `least` to `most`. */
export type Random = (least: number, most: number) => number;

/** The same seed gives the same numbers on every machine. */
export function seededRandom(seed: string): Random {
  let drawn = 0;
  return (least, most) => {
    const number = createHash('sha256').update(`${seed}:${drawn++}`).digest().readUInt32BE();
    return least + (number % (most - least + 1));
  };
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from '../../../src/util/lines.ts';
import { SEEDED } from '../../support/properties.ts';

test('a line ends only at a line feed, wherever the pieces are cut', () => {
  const piece = fc.string({ unit: fc.constantFrom('a', '\n', '\r', '\u2028', '\u2029') });
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const splitter = new LineSplitter();
      const lines = pieces.flatMap((each) => splitter.push(each));
      expect([...lines, splitter.rest]).toEqual(pieces.join('').split('\n'));
    }),
    SEEDED,
  );
});

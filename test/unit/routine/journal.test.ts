import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Journal, pruneJournals } from '../../../src/features/routine/journal.ts';
import { project } from '../../support/project.ts';

test('of two that read the same state only one may change it, however far the other has gone since', () => {
  const { home } = project();
  const [slow, slower, quick] = [new Journal(home), new Journal(home), new Journal(home)];
  quick.save({ next: 1 });
  expect(() => slow.save({ next: 7 })).toThrow('Another process');
  quick.save({ next: 2 });
  expect(() => slower.save({ next: 7 })).toThrow('Another process');
  expect(new Journal(home).state.next).toBe(2);
});

test('a damaged journal is never taken for an empty one', () => {
  const { home } = project();
  writeFileSync(join(home, '3.json'), '{"formatVersion":1,"next"');
  expect(() => new Journal(home)).toThrow('Check on the site what was written');
});

test('old journals go, unless they remember a write', () => {
  const { home } = project();
  for (const [letter, state] of Object.entries({ a: {}, b: { next: 1 }, c: { sending: { step: 0, at: '' } } })) {
    const folder = join(home, letter.repeat(32));
    mkdirSync(folder);
    new Journal(folder).save(state);
    utimesSync(folder, 0, 0);
  }
  pruneJournals(home);
  expect(
    readdirSync(home)
      .map(([letter]) => letter)
      .sort(),
  ).toEqual(['b', 'c']);
});

import { expect, test } from 'vitest';
import { invalidInputAccepted } from '../../../src/features/check/rules/invalid-input-accepted.ts';

const seen = (kind, value, rest = {}) => ({
  probe:
    kind === 'olive'
      ? { validity: 'valid', input: { kind }, errors: [] }
      : {
          validity: 'invalid',
          input: { kind },
          errors: ['kind must be one of ["olive"]'],
          change: { path: ['kind'], value: kind },
        },
  call: { toolName: 'remove', input: { kind }, status: 'completed', outcome: 'ok', value, effects: [], ...rest },
  writes: [],
});
const severities = (...observations) =>
  invalidInputAccepted
    .judge({ subjects: [{ tool: { name: 'remove', kind: 'script', annotations: {} }, observations }] })
    .map(({ severity = 'error' }) => severity);
const CHANGED = { pageChanges: { added: [], removed: ['<li>'], attributes: [] } };

test('a result that quotes a forbidden choice is an error only if the tool acted', () => {
  const [none, removed] = [seen('olive', 'No olive found'), seen('olive', 'Removed olive', CHANGED)];
  expect(severities(none, seen('not-allowed!', 'No not-allowed! found'))).toEqual(['warning']);
  expect(severities(none, removed, seen('not-allowed!', 'No not-allowed! found'))).toEqual([]);
  expect(severities(none, removed, seen('not-allowed!', 'Removed not-allowed!', CHANGED))).toEqual(['error']);
});

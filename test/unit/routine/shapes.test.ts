import { expect, test } from 'vitest';
import { differenceFrom, shapesOf } from '../../../src/features/routine/shapes.ts';

const ORIGIN = 'https://shop.example';
const part = (name, value) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;

// Routine files hold these shapes, so their spelling must not change.
test.each([
  ['{"op":"book","seat":{"id":"T1"}}', { fields: ['op', 'seat'], fixed: { op: 'book' }, passes: ['seat.id'] }],
  ['id=T1&tag=a&tag=b', { fields: ['id', 'tag'], passes: ['id'] }],
  [
    `${part('id', 'T1')}${part('intent', 'book')}--b--\r\n`,
    { fields: ['id', 'intent'], fixed: { intent: 'book' }, passes: ['id'] },
  ],
  ['42["book",{"id":"T1"}]', { fields: ['event', 'id'], fixed: { event: 'book' }, passes: ['id'] }],
  [
    JSON.stringify({ query: 'mutation($id: ID) { a: book(id: $id) @x { id } ...More }', variables: { id: 'T1' } }),
    { fields: ['query', 'variables', 'variables.id'], fixed: { mutation: 'book,More' }, passes: ['variables.id'] },
  ],
  ['plain words', {}],
])('the shape of %j', (body, rest) => {
  const write = { kind: 'request', method: 'POST', url: `${ORIGIN}/api`, body };
  const shape = { route: 'POST /api', ...rest };
  expect(shapesOf([write], ORIGIN, { id: 'T1' }, { ids: new Set(), data: new Set() })).toEqual([shape]);
  expect(differenceFrom(shape, write, { id: 'T1' })).toBeUndefined();
});

import { expect, test } from 'vitest';
import { runNotes } from '../../../src/features/suite/result.ts';
import { listingText } from '../../../src/report/calling.ts';

test('a green suite says, once, what it could not validate', () => {
  const call = { toolName: 'order', warnings: ['The output was not checked against all of its schema: why.'] };
  const result = { steps: [{ call }, { call }, {}], toolsCalled: ['order'], toolsOffered: ['order'] };
  expect(runNotes({ results: [result], plan: {} }, 20)).toEqual([`order: ${call.warnings[0]}`]);
});

test('list shows the fields behind a $ref, and those of a recursive schema once', () => {
  const from = { type: 'object', properties: { town: { type: 'string' } } };
  const properties = { from, to: { $ref: '#/properties/from' }, next: { $ref: '#' } };
  const tool = { name: 'send', description: 'Sends', annotations: {}, inputSchema: { type: 'object', properties } };
  const text = listingText('http://shop.test/', [tool], [], new Proxy({}, { get: () => String }));
  expect(text).toMatch(/to\.town +string/);
  expect(text).toMatch(/next +object/);
  expect(text).not.toContain('next.');
});

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const HOSTILE = '*/ export const leak = 1; /*\n@ts-nocheck\u2028"`${x}\u001b[2J';
const tools = [
  {
    name: 'book-seat',
    description: HOSTILE,
    inputSchema: object(
      {
        id: { type: 'string', description: HOSTILE },
        size: { enum: ['s', HOSTILE, 3] },
        [HOSTILE]: { type: ['integer', 'null'] },
        at: { type: 'array', prefixItems: [{ type: 'number' }, { type: 'number' }], items: false, minItems: 2 },
        pay: { oneOf: [object({ kind: { const: 'card' } }, { required: ['kind'] }), { type: 'boolean' }] },
        tree: { $ref: '#/$defs/Array' },
        loop: { $ref: '#/$defs/loop' },
      },
      {
        required: ['id'],
        $defs: {
          Array: object({ name: { type: 'string' }, inner: { type: 'array', items: { $ref: '#/$defs/Array' } } }),
          loop: { anyOf: [{ $ref: '#/$defs/loop' }, { type: 'string' }] },
        },
      },
    ),
    outputSchema: object({ price: { type: 'number' } }, { required: ['price'] }),
  },
  { name: 'ping', inputSchema: object({}, { additionalProperties: false }) },
  { name: 'anything' },
];

const USE = `
import type { Tools } from './tools.js';
declare function call<Name extends keyof Tools>(name: Name, input: Tools[Name]['input']): Tools[Name]['output'];
export const price: number = call('book-seat', {
  id: 'a', size: 3, at: [1, 2], pay: { kind: 'card' }, tree: { inner: [{ name: 'x' }] },
}).price;
call('ping', {});
call('anything', { a: 1 });
// @ts-expect-error
call('book-seat', {});
// @ts-expect-error
call('book-seat', { id: 'a', size: 'm' });
// @ts-expect-error
call('book-seat', { id: 'a', at: [1] });
// @ts-expect-error
call('book-seat', { id: 'a', tree: { inner: [{ name: 1 }] } });
// @ts-expect-error
call('book-seat', { id: 'a', idd: 'b' });
// @ts-expect-error
call('ping', { a: 1 });
// @ts-expect-error
call('ping', {}).price;
// @ts-expect-error
export type Leak = (typeof import('./tools.js'))['leak'];
`;

test.each(['tools.d.ts', 'tools.ts'])('%s lets the compiler check calls, and page text stays text', async (name) => {
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: [], lib: ['es2020'] };
  const { run, dir, read } = project({ 'c.json': { tools }, 'use.ts': USE, 'tsconfig.json': { compilerOptions } });
  expect(await run(['contract', 'types', 'c.json', '-o', name])).toMatchObject({ code: 0 });
  const tsc = spawnSync(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', dir]);
  expect({ status: tsc.status, errors: String(tsc.stdout) }).toEqual({ status: 0, errors: '' });
  expect(read(name)).not.toContain('\u001b');
});

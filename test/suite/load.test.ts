import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { drillSchema } from '../../src/features/drill/plan.ts';
import { findSuites } from '../../src/features/suite/find.ts';
import { suiteSchema } from '../../src/features/suite/format.ts';
import { project } from '../support/project.ts';
import { loadSuite, repeated } from './support.ts';

const url = 'http://shop.test/';
const one = (fields: string) => `tests:\n  - { name: a, ${fields} }`;
const steps = 'steps: [{ call: a }]';

test.each([
  ['url: /', 'tests is missing'],
  ['tests: []', 'tests must not be empty'],
  ['test:\n  - name: a', '1:1: Unknown key "test". Did you mean "tests"?'],
  [`tests:\n  - { ${steps} }`, 'name is missing'],
  ['tests:\n  - name: a', '2:5: This test has neither steps nor a drill'],
  [one('steps: []'), 'or the test could not fail'],
  [one(`only: true, ${steps}`), 'Unknown key "only"'],
  [one(`isolation: none, ${steps}`), 'isolation must be "context" or "storage"'],
  [one(`vars: { env: 1 }, ${steps}`), 'env is a reserved name'],
  [one(`vars: { a: "\${b}", b: 1 }, ${steps}`), '2:24: Nothing is named "b"'],
  [one(`url: "localhost:3000", ${steps}`), '2:16: "localhost:3000" has no scheme'],
  [one(`url: "\${env.WP_NEVER_SET}", ${steps}`), 'WP_NEVER_SET is not set'],
  [one(`storageState: nobody.json, ${steps}`), /2:16: There is no file .*nobody.json/],
  [one('skip: true, steps: [{ goto: "${typo}" }]'), 'Nothing is named "typo"'],
  [`teardown: [{ goto: "\${made}" }]\n${one(steps)}`, '1:14: Nothing is named "made"'],
  [`formatVersion: 2\n${one(steps)}`, 'Update webmcp-proof'],
])('refuses %j', async (suite, message) => {
  await expect(loadSuite(suite, { url })).rejects.toThrow(message);
  await expect(loadSuite(suite, { url })).rejects.toMatchObject({ exitCode: 2 });
});

test('a test needs a page', async () => {
  await expect(loadSuite(one(steps))).rejects.toThrow('Pass --url');
  await expect(loadSuite(one(`url: /shop, ${steps}`))).rejects.toThrow('there is no base URL');
});

test('a test that does not run needs none of its variables', async () => {
  const secret = 'steps: [{ goto: "${env.WP_NEVER_SET}" }]';
  const suite = `${one(steps)}\n  - { name: ab, skip: later, ${secret} }\n  - { name: c, ${secret} }`;
  expect((await loadSuite(suite, { url, grep: '(?i)^A' })).tests).toMatchObject([{ name: 'a' }, { skip: 'later' }]);
});

test("a test overrules its suite's settings", async () => {
  const suite = `url: /a\nserial: yes\nskip: yes\n${one(steps)}\n  - { name: 404, url: /b, serial: no, skip: no, ${steps} }`;
  expect((await loadSuite(suite, { url })).tests).toMatchObject([
    { url: { value: '/a' }, serial: true, skip: 'marked with skip' },
    { name: '404', url: { value: '/b' }, serial: false, skip: undefined },
  ]);
});

describe('choosing tests', () => {
  const suite = `tests:\n${repeated(2, '{ call: a }', 'serial: true,')}${repeated(5, '{ call: a }')}`;

  test('shards have every test once, and the serial ones together', async () => {
    const shards = await Promise.all([1, 2, 3].map((index) => loadSuite(suite, { url, shard: { index, total: 3 } })));
    expect(shards.map(({ tests }) => tests.map(({ id }) => id))).toEqual([
      [2, 5],
      [3, 6],
      [0, 1, 4],
    ]);
    expect(shards[0].total).toBe(7);
  });

  test.each([
    [{ grep: 'nothing' }, 'no_tests'],
    [{ grep: '(' }, 'invalid_pattern'],
    [{ shard: { index: 7, total: 7 } }, 'no_tests'],
  ])('%j is exit 2', async (choice, code) => {
    await expect(loadSuite(suite, { url, ...choice })).rejects.toMatchObject({ code, exitCode: 2 });
  });
});

test('suites are found by name, folder and glob, and a word that finds none is an error', async () => {
  const names = [
    'a.webmcp.yaml',
    'b/[id]/c.webmcp.json',
    'b/d.webmcp.yml',
    'b/other.yaml',
    'node_modules/e.webmcp.yaml',
  ];
  const { dir, path } = project(Object.fromEntries(names.map((name) => [name, ''])));
  const find = (files?: string[]) => findSuites([], { dir, config: { test: { files } } });
  expect(await find()).toEqual(names.slice(0, 3).map(path));
  expect(await find(['b/[id]', 'b/*.yaml', 'b/other.yaml'])).toEqual([names[1], names[3]].map(path));
  await expect(find(['b', 'c/*.yaml'])).rejects.toMatchObject({ code: 'no_tests' });
});

test('the format can be written as JSON Schema for editors', () => {
  expect(z.toJSONSchema(suiteSchema(drillSchema), { io: 'input', unrepresentable: 'any' }).required).toEqual(['tests']);
});

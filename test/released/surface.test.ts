// Commands, flags, codes, the keys of each format, exports and types. No browser is needed.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project, ROOT } from '../support/project.ts';
import { expectReleasedJson, expectReleasedLines, fixture, readFixture } from './support.ts';

const read = (name: string) => readFileSync(join(ROOT, name), 'utf8');
const linesOf = (name: string) => readFixture(name).trim().split('\n');

test.each(linesOf('commands.txt'))('the parser accepts: %s', async (line) => {
  // The parser stops at the first flag that it rejects, and nothing runs. A flag that now takes a value eats the last.
  const { errorCode, error, code } = await project().json([...line.split(' '), '--end-of-line']);
  expect({ errorCode, code }).toEqual({ errorCode: 'usage', code: 2 });
  expect(error).toContain('--end-of-line');
  expect(error).toContain(`webmcp-proof ${line.split(' ')[0]} `);
});

test('--version and --help exit 0', async () => {
  const { run } = project();
  for (const flag of ['-V', '--version']) expect((await run([flag])).stdout).toMatch(/^\d+\.\d+\.\d+/);
  for (const line of [['-h'], ['help', 'test']]) expect((await run(line)).code).toBe(0);
});

test.each([
  ['unknown-command', ['nonsense']],
  ['no-suite', ['test']],
  ['invalid-suite', ['test', 'bad.yaml']],
  ['invalid-config', ['list', 'http://127.0.0.1/', '--config', 'bad.yaml']],
  ['no-browser', ['list', './', '--executable-path', './none']],
  ['no-session', ['list']],
  ['no-gates', ['verify']],
])('the error envelope: %s', async (name, line) => {
  expectReleasedJson(`error-${name}`, await project({ 'bad.yaml': 'unknown: 1' }).run(['--json', ...line]));
});

test('every code and variable is still in the build', () => {
  const scripts = readdirSync(join(ROOT, 'dist')).filter((name) => name.endsWith('.js'));
  const words = new Set(scripts.flatMap((name) => read(`dist/${name}`).match(/\w+/g)));
  expect(linesOf('codes.txt').filter((code) => !words.has(code))).toEqual([]);
});

/** Every key and fixed word that a JSON Schema allows. A definition that contains itself is followed once. */
function* keysOf(schema, root, path = '', open = []) {
  if (typeof schema !== 'object') return;
  if (schema.$ref && !open.includes(schema.$ref)) {
    const steps = schema.$ref.split('/').slice(1);
    const target = steps.reduce((node, key) => node[key], root);
    yield* keysOf(target, root, path, [...open, schema.$ref]);
  }
  for (const word of schema.enum ?? ('const' in schema ? [schema.const] : [])) yield `${path} = ${word}`;
  for (const each of [schema.anyOf, schema.oneOf, schema.allOf, schema.items].flat()) {
    yield* keysOf(each, root, path, open);
  }
  yield* keysOf(schema.additionalProperties, root, `${path}.*`, open);
  for (const [key, each] of Object.entries(schema.properties ?? {})) {
    yield `${path}.${key}`;
    // Steps are the same everywhere, so they are listed once.
    if (!/^(setup|teardown|prepare|endState|loginCheck)$/.test(key)) yield* keysOf(each, root, `${path}.${key}`, open);
  }
}

test.each(['config', 'contract', 'drill', 'evals', 'routine', 'suite'])('the %s format keeps its keys', (name) => {
  const schema = JSON.parse(read(`dist/schemas/${name}.json`));
  expectReleasedLines(`keys/${name}`, [...keysOf(schema, schema)]);
});

test('the package and the action keep their entries', () => {
  const { name, bin, exports } = JSON.parse(read('package.json'));
  const { inputs, outputs } = parse(read('action.yml'));
  const entries = Object.keys(exports).filter((entry) => !entry.endsWith('.json'));
  const script = `for (const entry of ${JSON.stringify(entries)})
    for (const [key, value] of Object.entries(await import('${name}' + entry.slice(1))))
      console.log(entry, 'exports', typeof value, key)`;
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT });
  const lines = [
    ...Object.keys(bin).map((each) => `${name} bin ${each}`),
    ...Object.keys(exports).map((each) => `entry ${each}`),
    ...Object.entries(inputs).map(([key, input]) => `action input ${key} (${input.default})`),
    ...Object.keys(outputs).map((key) => `action output ${key}`),
    ...String(stdout).trim().split('\n'),
  ];
  expectReleasedLines('package', lines, String(stderr));
});

test('a program written against the released types compiles', () => {
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc, '-p', fixture('consumer')], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

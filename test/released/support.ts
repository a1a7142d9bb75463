import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { project } from '../support/project.ts';
import { createShop } from './fixtures/v1/project/server.mjs';

export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/v1/${name}`, import.meta.url));
export const readFixture = (name: string) => readFileSync(fixture(name), 'utf8');

/** What the release gave under this name. Not a Vitest snapshot, since `-u` must not rewrite it. */
export function released<T>(name: string, current: T): T {
  const file = fixture(`snapshots/${name}.json`);
  if (process.env.FREEZE_RELEASE && !existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${JSON.stringify(current, null, 1)}\n`);
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** Fails if a line of the release is missing. New lines pass, and so do lines that only grew at their end. */
export function expectReleasedLines(name: string, lines: string[], context = '') {
  const starts = lines.flatMap((line) => [...line.matchAll(/[.[:]|$/g)].map(({ index }) => line.slice(0, index)));
  const current = new Set(starts);
  const missing = released(name, [...new Set(lines)].sort()).filter((line) => !current.has(line));
  if (missing.length) throw new Error(`The release had these in "${name}":\n${missing.join('\n')}\n\n${context}`);
}

const PINNED_VALUES = new Set(
  'code success formatVersion kind type status verdict failure rule severity level reason result evidenceLevel'.split(
    ' ',
  ),
);

/** One line for each key path and its type, with the value where it is a stable word. List items go by their kind. */
export function* fieldsOf(value: unknown, path = '', key = ''): Iterable<string> {
  if (value === null) yield path;
  else if (Array.isArray(value)) {
    yield `${path}: array`;
    for (const item of value) yield* fieldsOf(item, `${path}[${item?.kind ?? item?.type ?? ''}]`);
  } else if (typeof value === 'object') {
    for (const [name, item] of Object.entries(value)) yield* fieldsOf(item, `${path}.${name}`, name);
  } else {
    yield `${path}: ${typeof value}`;
    if (PINNED_VALUES.has(key) && !/\s/.test(String(value))) yield `${path} = ${value}`;
  }
}

/** Holds a `--json` run to the release's exit code and fields, and returns its `data`. */
export function expectReleasedJson(name: string, { code, stdout, stderr }) {
  const documents = stdout.startsWith('{\n') ? [stdout] : stdout.trim().split('\n');
  const parsed = documents.map((text) => JSON.parse(text));
  const lines = [`exit ${code}`, ...parsed.flatMap((document) => [...fieldsOf(document)])];
  expectReleasedLines(`json/${name}`, lines, `Now it exits ${code}: ${parsed[0].error ?? ''}\n${stderr}`);
  return parsed[0].data;
}

/** A copy of the frozen project, with its shop running on a free port. */
export async function releasedProject() {
  const made = project();
  cpSync(fixture('project'), made.dir, { recursive: true });
  const shop = createShop();
  await once(shop.server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => shop.server.close().closeAllConnections());
  const { port } = shop.server.address();
  const env = { PORT: String(port) };
  const url = `http://127.0.0.1:${port}/`;
  /** Runs a command line with `--json`. `more` holds the words that have spaces. */
  const cli = (line: string, ...more: string[]) => made.run(['--json', ...line.split(' '), ...more], { env });
  return {
    ...made,
    shop,
    url,
    env,
    cli,
    model: `--model openai-compatible:scripted --base-url ${url}v1`,
    pinned: async (name: string, line: string, ...more: string[]) => expectReleasedJson(name, await cli(line, ...more)),
    copy: (name: string, to = join(made.dir, name)) => cpSync(fixture(name), to, { recursive: true }),
  };
}

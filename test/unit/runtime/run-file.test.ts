import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RunWriter, readRun } from '../../../src/runtime/run-file.ts';
import { Redactor } from '../../../src/semantics/redact.ts';
import { interruptedError } from '../../../src/util/errors.ts';
import { project } from '../../support/project.ts';
import { SEEDED } from '../../support/properties.ts';

const start = { kind: 'test', command: ['test'], plan: { tests: [], total: 0, siteFlags: [] } };

function written(results, dir = project().dir) {
  const writer = new RunWriter(dir, start, new Redactor(['planted-secret']));
  writer.browser({ name: 'Chromium', version: '1', webmcp: 'flag' });
  for (const result of results) writer.result(result);
  writer.end(interruptedError());
  return writer.file;
}

test('a run reads back without its secrets, from a folder that git ignores', async () => {
  const { dir, read } = project();
  const run = await readRun(written([{ id: 0, reason: 'a\u2028b\r\nc planted-secret \ud800' }], dir));
  expect(run).toMatchObject({
    formatVersion: 1,
    ...start,
    browser: { version: '1' },
    results: [{ id: 0, reason: 'a\u2028b\r\nc [redacted] \ud800' }],
    end: { stoppedBy: { code: 'interrupted', exitCode: 130 } },
  });
  expect(read('.webmcp-proof/.gitignore')).toBe('*\n');
});

test('cut off at any byte after its header, it opens with the whole results so far and has no end', async () => {
  const results = [0, 1, 2].map((id) => ({ id, reason: 'größer 🙂' }));
  const file = written(results);
  const bytes = readFileSync(file);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: bytes.indexOf('\n'), max: bytes.length - 2 }), async (size) => {
      writeFileSync(file, bytes.subarray(0, size));
      const run = await readRun(file);
      expect(run.end).toBeNull();
      expect(run.results).toEqual(results.slice(0, String(bytes.subarray(0, size)).split('🙂"}}').length - 1));
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test('it opens with a BOM, CRLF and lines of kinds that a later release adds', async () => {
  const file = written([{ id: 0 }]);
  writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}{"later":{}}\r\n`);
  expect(await readRun(file)).toMatchObject({ results: [{ id: 0 }], end: {} });
});

test.each([
  [() => '', 'is not a run file'],
  [() => '{"tests":[]}', 'is not a run file'],
  [(text) => text.replace('"formatVersion":1', '"formatVersion":99'), 'written by a newer webmcp-proof'],
  [(text) => text.replace('{"result"', '{"resu'), ':3 is damaged'],
])('a file that is no whole run is refused (%#)', async (spoil, message) => {
  const file = written([{ id: 0 }]);
  writeFileSync(file, spoil(readFileSync(file, 'utf8')));
  await expect(readRun(file)).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
});

import { once } from 'node:events';
import { expect, test } from 'vitest';
import { shellScript, spawnShell } from '../../../src/util/shell.ts';
import { commandLine } from '../../../src/util/text.ts';

test.each([
  ['npm test\n', 'npm test\n'],
  ['npm run lint\r\n\r\nnpm test\r\n', '(npm run lint) && (npm test)'],
  ['a || b\nc', '(a || b) && (c)'],
  ['# why\nREM why\n:: why\nremove x\ndir C:\\\nb', '(remove x) && (dir C:\\) && (b)'],
  ['a \\\n  --flag ^\n  --more &&\n  b |\n  c\nd', '(a --flag --more && b | c) && (d)'],
])('cmd gets %j as one line', (script, line) => {
  expect(shellScript(script, true, 'win32')).toBe(line);
});

test.each([
  [[0, 0, 0], true, '012', 0],
  [[0, 7, 0], true, '01', 7],
  [[7, 0, 0], false, '012', 0],
])("this system's shell runs lines that exit with %j (failFast: %s)", async (codes, failFast, printed, exitCode) => {
  const script = codes.map((code, at) => `node -e "process.stdout.write('${at}'); process.exitCode = ${code}"`);
  const child = spawnShell(script.join('\n'), { cwd: process.cwd(), env: process.env, failFast });
  const [output, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  expect([output.join(''), code]).toEqual([printed, exitCode]);
});

test.each([
  ['dist\\a.html', `'dist\\a.html'`, 'dist\\a.html'],
  ['', `''`, '""'],
  ['{"name":"O\'Neil & Co"}', `'{"name":"O'\\''Neil & Co"}'`, '"{""name"":""O\'Neil & Co""}"'],
  ['^takes 3\\.5 days$', `'^takes 3\\.5 days$'`, '"^takes 3\\.5 days$"'],
  ['@input.json', '@input.json', '"@input.json"'],
  ['a,b', 'a,b', '"a,b"'],
  ["it's $(calc)", `'it'\\''s $(calc)'`, `'it''s $(calc)'`],
  ['“a” ’b', `'“a” ’b'`, `'“a” ’’b'`],
  ['%PATH%', '%PATH%', `'%PATH%'`],
])('%j is quoted for each system', (word, posix, windows) => {
  expect([commandLine([word], 'darwin'), commandLine([word], 'win32')]).toEqual([posix, windows]);
});

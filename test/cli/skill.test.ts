import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project, ROOT } from '../support/project.ts';

test('the skill names the installed version, and only pages that exist', async () => {
  const { stdout } = await project().run(['skill']);
  const { version } = JSON.parse(readFileSync(`${ROOT}package.json`, 'utf8'));
  expect(parse(stdout.split('---\n')[1])).toEqual({
    name: 'webmcp-proof',
    description: expect.any(String),
    metadata: { version },
  });
  const pages = stdout.match(/(?<=`)[a-z-]+\.md(?=`)/g);
  expect(pages.length).toBeGreaterThan(0);
  for (const page of pages) expect(readFileSync(`${ROOT}docs/${page}`, 'utf8')).toMatch(/^# /);
});

test('--install writes it where agents look, and keeps an edited copy', async () => {
  const { run, read } = project({ 'own/webmcp-proof/SKILL.md': 'edited', file: '' });
  const { stdout: text } = await run(['skill']);
  await run(['skill', '--install']);
  for (const agent of ['.agents', '.claude']) expect(read(`${agent}/skills/webmcp-proof/SKILL.md`)).toBe(text);
  for (const folder of ['own', 'own/webmcp-proof']) await run(['skill', '--install', folder]);
  expect([read('own/webmcp-proof/SKILL.md'), read('own/webmcp-proof/SKILL.md.bak')]).toEqual([text, 'edited']);
  expect(await run(['skill', '--install', 'file'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in the way'),
  });
});

import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

test('login saves a state that logs the next command in', async () => {
  const { url } = await site({
    '/login': html(`document.cookie = 'user=a'; localStorage.theme = 'dark'`),
    '/': html(`tool('who', () => [document.cookie, localStorage.theme])`),
  });
  const { run, json, path } = project();
  // A test has no display.
  const words = ['login', `${url}login`, '-o', 'auth/a.json', '--browser-arg=--headless'];
  expect((await run(words)).code).toBe(4);
  expect((await run(words, { input: '\n' })).stdout).toContain('Saved 1 cookie and localStorage');
  expect(statSync(path('auth/a.json')).mode & 0o077).toBe(0);
  expect((await json(['invoke', url, 'who', '--storage-state', 'auth/a.json'])).data.value).toEqual(['user=a', 'dark']);
});

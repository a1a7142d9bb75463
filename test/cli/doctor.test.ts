import { expect, test } from 'vitest';
import { TRUST_OUR_KEY, token } from '../support/origin-trial.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

test('says whether the machine is ready', async () => {
  const { run } = project();
  expect(await run(['doctor'])).toMatchObject({ code: 0, stdout: expect.stringContaining('✓ webmcp') });
  expect(await run(['doctor', '--executable-path', './nowhere'])).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/✗ browser.*nowhere[\s\S]*- webmcp +not tested/),
  });
});

test.each([
  ['valid', (origin) => token(origin, 30.5), 0, { daysLeft: 30 }],
  ['expired', (origin) => token(origin, -2), 1, {}],
  ['wrong_origin', () => token('https://shop.example:443', 30), 1, { origin: 'https://shop.example' }],
  ['invalid', () => 'nonsense', 1, {}],
  ['missing', () => undefined, 1, {}],
])('a token that is %s, although the flag hides it', async (status, make, code, more) => {
  const web = await site({});
  const content = make(web.url.slice(0, -1));
  web.routes['/'] = html(`tool('a', () => 1)`, content ? `<meta http-equiv="origin-trial" content="${content}">` : '');
  const words = ['doctor', web.url, `--browser-arg=${TRUST_OUR_KEY}`, '--browser-arg=--enable-features=WebMCP'];
  expect(await project().json(words)).toMatchObject({ code, data: { tools: ['a'], originTrial: { status, ...more } } });
});

test('a visitor gets no tool that only --legacy-api forwards', async () => {
  const web = await site({});
  web.routes['/'] = html(
    `navigator.modelContext?.registerTool({ name: 'old', description: 'Old', execute: () => 1 })`,
    `<meta http-equiv="origin-trial" content="${token(web.url.slice(0, -1), 30)}">`,
  );
  expect(await project().json(['doctor', web.url, `--browser-arg=${TRUST_OUR_KEY}`, '--legacy-api'])).toMatchObject({
    code: 1,
    error: expect.stringContaining('lacks old. Only --legacy-api'),
    data: { tools: ['old'], originTrial: { status: 'valid' } },
  });
});

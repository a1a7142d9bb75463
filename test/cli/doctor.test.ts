import { generateKeyPairSync, sign } from 'node:crypto';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const { publicKey, privateKey } = generateKeyPairSync('ed25519');
const trustOurKey = `--browser-arg=--origin-trial-public-key=${publicKey.export({ format: 'der', type: 'spki' }).subarray(-32).toString('base64')}`;

function token(origin, days) {
  const payload = Buffer.from(
    JSON.stringify({ origin, feature: 'WebMCP', expiry: Math.round(Date.now() / 1000 + days * 86_400) }),
  );
  const [version, length] = [Buffer.from([3]), Buffer.alloc(4)];
  length.writeUInt32BE(payload.length);
  const signature = sign(null, Buffer.concat([version, length, payload]), privateKey);
  return Buffer.concat([version, signature, length, payload]).toString('base64');
}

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
  const words = ['doctor', web.url, trustOurKey, '--browser-arg=--enable-features=WebMCP'];
  expect(await project().json(words)).toMatchObject({ code, data: { tools: ['a'], originTrial: { status, ...more } } });
});

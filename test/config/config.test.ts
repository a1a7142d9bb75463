import { afterEach, describe, expect, test, vi } from 'vitest';
import { readStorageState } from '../../src/config/storage-state.ts';
import { loadSettings } from '../../src/runtime/settings.ts';
import { project } from '../support/project.ts';
import { thrown } from '../support/properties.ts';

const load = async (name, content) => (await loadSettings({ config: project({ [name]: content }).path(name) })).project;
afterEach(() => vi.unstubAllEnvs());

test.each([
  ['c.yaml', 'baseUrl: ${env.WP_BASE}\nstorageState: a.json'],
  ['c.json', '\ufeff{ "baseUrl": "${env.WP_BASE}", /* one */ "storageState": ["a.json"], }'],
  ['c.ts', "const state: string = 'a.json';\nexport default { baseUrl: process.env.WP_BASE, storageState: state };"],
  ['c.js', "module.exports = { baseUrl: '${env.WP_BASE}', storageState: 'a.json' };"],
  [
    'c.mjs',
    Buffer.from("\ufeffexport default { baseUrl: await '${env.WP_BASE}', storageState: 'a.json' };", 'utf16le'),
  ],
])('%s gives the same config', async (name, content) => {
  vi.stubEnv('WP_BASE', 'http://shop.test/');
  expect((await load(name, content)).config).toEqual({ baseUrl: 'http://shop.test/', storageState: ['a.json'] });
});

test.each([
  ['c.yaml', 'baseURL: x', 'c.yaml:1:1: Unknown key "baseURL". Did you mean "baseUrl"?'],
  ['c.yaml', 'timeout: 5s', 'timeout must be a number, not "5s"'],
  ['c.yaml', 'servers:\n  - command: npm start', 'url is missing'],
  ['c.yaml', 'reads: [api/search]', 'must be a route'],
  ['c.yaml', 'refusal: { ok: { $is: false } }', 'Unknown operator $is'],
  ['c.yaml', 'loginCheck: []', 'checks nothing'],
  ['c.yaml', 'headers:\n  a: ${env.WP_NEVER_SET}', 'c.yaml:2:3: The environment variable WP_NEVER_SET is not set'],
  ['c.ts', 'export default {\n  test: { workers: 0 } };', 'c.ts:2:11: workers must be at least 1'],
  ['c.ts', 'export default {', 'c.ts could not be loaded'],
  ['c.js', 'const config = { timeout: 1 };', 'must export its settings'],
  ['c.js', 'export const helper = () => 1;\nexport default () => ({});', 'must export its settings'],
])('%s is refused: %j', async (name, content, message) => {
  await expect(load(name, content)).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
});

test('two configs in one folder are refused', async () => {
  const { json } = project({ 'webmcp-proof.config.json': {}, 'webmcp-proof.config.yaml': '{}' });
  expect(await json(['test'])).toMatchObject({ code: 2, error: expect.stringContaining('several configs') });
});

test('flags overrule the config, whose paths start at its folder', async () => {
  const { path } = project({
    'sub/c.json': { timeout: 5, storageState: 'a.json', headers: { 'X-A': 'config', 'X-B': 1 } },
  });
  expect(await loadSettings({ config: path('sub/c.json'), timeoutMs: 9, headers: { 'x-a': 'flag' } })).toMatchObject({
    timeoutMs: 9,
    storageStates: [path('sub/a.json')],
    headers: { 'x-a': 'flag', 'x-b': '1' },
  });
});

describe('storage state', () => {
  const read = (content) => readStorageState(project({ 's.json': content }).path('s.json'));
  const cookie = { name: 'id', value: 'cookie-secret', domain: 'shop.test', path: '/', expires: -1, sameSite: 'Lax' };

  test("Playwright's format is read, with keys that it may add", () => {
    expect(read({ cookies: [{ ...cookie, size: 3 }] })).toEqual({ cookies: [cookie], origins: [] });
  });

  test.each([
    [{}, 'is no storage state'],
    [[cookie], 'must be an object'],
    [{ cookies: [{ ...cookie, domain: undefined }] }, 'needs a domain'],
    [{ cookies: [{ ...cookie, sameSite: 'lax' }] }, 'sameSite must be "Strict" or'],
    [{ cookies: { id: 'cookie-secret' } }, 'cookies must be a list'],
    [{ origins: [{ origin: 'http://shop.test', indexedDB: [{}] }] }, 'name is missing'],
    [`${JSON.stringify({ cookies: [cookie] })}}`, 'more follows'],
  ])('a wrong one is refused without showing a cookie (%#)', (content, message) => {
    const error = thrown(() => read(content));
    expect(error).toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
    expect(error.message).not.toContain('cookie-secret');
  });
});

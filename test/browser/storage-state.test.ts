import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { browserBinaries } from '../support/browsers.ts';
import { sharedHarness } from '../support/harness.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const harness = sharedHarness();
const PARTITIONED = 'Path=/; Secure; HttpOnly; SameSite=None; Partitioned';
const SCRIPT = `
  const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
  const open = (name) => done(Object.assign(indexedDB.open(name, 3), { onupgradeneeded({ target: { result } }) {
    result.createObjectStore('users', { keyPath: 'id' }).createIndex('byName', ['first', 'last'], { unique: true });
    result.createObjectStore('pairs');
  } }));
  const store = (db, name) => db.transaction(name, 'readwrite').objectStore(name);
  async function logIn() {
    await fetch('/in');
    const db = await open('auth');
    const shared = { n: NaN };
    await done(store(db, 'users').add({ id: 1, first: 'A', last: 'B', accessToken: 'planted-one-1234', since: new Date(5),
      none: undefined, nil: null, big: 2n, bytes: new Uint8Array([1, 255]), twice: [shared, shared] }));
    await done(store(db, 'pairs').add('planted-two-5678', 'refreshToken'));
    await done(store(db, 'pairs').add(0, [new Date(1), 0]));
  }
  async function stored() {
    const databases = await indexedDB.databases();
    const db = await open('auth');
    const { since, bytes, big, twice, ...user } = await done(store(db, 'users').index('byName').get(['A', 'B']));
    const loggedIn = async () => (await (await fetch('/me')).json()).in;
    return { databases, user: Object.entries(user).map(String), since: since.getTime(), bytes: [...bytes], big: typeof big,
      shared: twice[0] === twice[1] && String(twice[0].n), pairs: await done(store(db, 'pairs').getAll()),
      loggedIn: await loggedIn(), afterLogOut: await fetch('/out').then(loggedIn) };
  }`;
const STORED = {
  databases: [{ name: 'auth', version: 3 }],
  user: ['id,1', 'first,A', 'last,B', 'accessToken,planted-one-1234', 'none,', 'nil,'],
  since: 5,
  bytes: [1, 255],
  big: 'bigint',
  shared: 'NaN',
  pairs: ['planted-two-5678', 0],
  loggedIn: true,
  afterLogOut: false,
};

const setting = (cookie) => (_, response) => response.setHeader('set-cookie', `${cookie}; ${PARTITIONED}`).end();
const shop = () =>
  site({
    '/': html(SCRIPT),
    '/in': setting('sid=made-up'),
    '/out': setting('sid=; Max-Age=0'),
    '/me': ({ headers }) => ({ in: Boolean(headers.cookie) }),
  });

async function open(url, state) {
  const storageState = state && project({ 'state.json': state }).path('state.json');
  const page = await (await harness()).openPage(url, { storageState });
  onTestFinished(() => page.close());
  return page;
}

test('partitioned cookies, IndexedDB and files pass between Playwright and us', async () => {
  const { url } = await shop();
  const args = [process.env.WEBMCP_PROOF_BROWSER_ARGS];
  const browser = await chromium.launch({ executablePath: browserBinaries()[0], args });
  onTestFinished(() => browser.close());
  const theirs = await browser.newPage();
  await theirs.goto(url);
  await theirs.evaluate('logIn()');
  const file = `navigator.storage.getDirectory().then((root) => root.getDirectoryHandle('a', { create: true }))
    .then((folder) => folder.getFileHandle('b', { create: true }))`;
  await theirs.evaluate(`${file}.then((b) => b.createWritable()).then((b) => b.write('é').then(() => b.close()))`);

  const ours = await open(url, await theirs.context().storageState({ indexedDB: true, opfs: true }));
  const saved = await ours.storageState({ indexedDB: true });
  expect(await ours.evaluate('stored()')).toEqual(STORED);
  expect(await ours.evaluate(`${file}.then((b) => b.getFile()).then((b) => b.text())`)).toBe('é');
  const { settings, browserInfo } = await harness();
  expect(settings.redactor.text('planted-one-1234 planted-two-5678')).not.toContain('planted');
  expect(await (await open(url, saved)).evaluate('stored()')).toEqual(STORED);
  expect(browserInfo.warnings).toBeUndefined();

  const again = await browser.newPage({ storageState: saved });
  await again.goto(url);
  expect(await again.evaluate('stored()')).toEqual(STORED);
});

test('a partitioned cookie that a request step receives keeps its partition', async () => {
  const { url } = await shop();
  const page = await open(url, null);
  await page.request({ url: `${url}in` });
  const me = `fetch('/me').then((answer) => answer.json())`;
  expect(await page.evaluate(me)).toEqual({ in: true });
  expect(await page.evaluate(`fetch('/out').then(() => ${me})`)).toEqual({ in: false });
});

test('what cannot be saved is named', async () => {
  const page = await open((await shop()).url, null);
  await page.evaluate(`open('files').then((db) => done(store(db, 'pairs').add(new Blob(['a']), 'a')))`);
  expect((await page.storageState({ indexedDB: true })).origins).toEqual([]);
  expect((await harness()).browserInfo.warnings.at(-1)).toContain('IndexedDB "files" (it holds a value of type Blob)');
});

test('what cannot be restored is named, and the rest is restored', async () => {
  const { url } = await site({ '/': html(`tool('seen', () => [document.cookie, localStorage.theme])`) });
  const cookie = (name, more) => ({ name, value: 'x', domain: '127.0.0.1', ...more });
  const stores = [{ name: 'pairs', records: [{ key: 1, valueEncoded: { future: 1 } }] }];
  const localStorage = [{ name: 'theme', value: 'dark' }];
  const { run } = project({
    'state.json': {
      cookies: [cookie('kept'), cookie('old', { expires: 1 }), cookie('insecure', { sameSite: 'None' })],
      origins: [
        { origin: url, localStorage, sessionStorage: localStorage, indexedDB: [{ name: 'db', version: 1, stores }] },
      ],
      credentials: [{ id: 'a' }],
      empty: [],
    },
  });
  const { code, stdout, stderr } = await run(['invoke', url, 'seen', '--storage-state', 'state.json', '--json']);
  const { value, browser } = JSON.parse(stdout).data;
  expect([code, value]).toEqual([0, ['kept=x', 'dark']]);
  expect(stderr).toBe(`Warning: ${browser.warnings}\n`);
  expect(stderr).toContain(
    'Not restored from the storage state: field "credentials" (not supported), field "sessionStorage" (not supported), ' +
      `IndexedDB "db" (it holds a kind of value that is not supported) of ${url}, cookie "old" of 127.0.0.1 (expired), ` +
      'cookie "insecure" of 127.0.0.1 (SameSite=None needs Secure).',
  );
});

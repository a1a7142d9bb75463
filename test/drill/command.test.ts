import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { OTHER_ACCOUNT, SETTINGS, shop } from './shop.ts';

const PARAMS = ['book', '--params', '{"seat": "A1", "requestId": "${key}"}'];
const COUNT = ['--count-url', '/bookings', '--count-path', 'items'];
const verdicts = ({ scenarios }) => scenarios.map(({ name, verdict }) => `${name} ${verdict}`);

test('a sound site passes, and what cannot be run is skipped with its reason', async () => {
  const { url } = await shop();
  const { code, data } = await project().json(['drill', url, ...PARAMS, ...COUNT, '--identity', 'bookingId']);
  expect([code, data.summary]).toEqual([0, { passed: 7, failed: 0, skipped: 2 }]);
  expect(data.scenarios.slice(-2)).toMatchObject([
    { name: 'changed-input', verdict: 'skipped', reason: 'Give other input with --changed.' },
    { name: 'other-account', verdict: 'skipped', reason: "Give another account's log-in with --other-account." },
  ]);
});

test("a failure prints its timeline and cause, and keeps the page's secrets and escapes out", async () => {
  const { url } = await shop({
    book: `({ seat }) => send(null, { seat }).catch(() => ({ note: '\\u009b2J', token: 'sk-very-secret' }))`,
  });
  const { run, read } = project();
  const args = ['drill', url, ...PARAMS, ...COUNT, '--identity', 'bookingId', '--scenarios', 'lost-response'];
  const { code, stdout } = await run([...args, '--reporter', 'junit=out.xml']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/✗ lost-response +Duplicate write: 3 records after a lost response and a retry\./);
  expect(stdout).toMatch(
    /the response is dropped[\s\S]*the server holds 3 new records: B2, B3, B4\n\n +Likely cause: The caller's key/,
  );
  expect(stdout + read('out.xml')).not.toMatch(/sk-very-secret|\u009b/);
  expect(read('out.xml')).toContain('<failure');
});

test('a settings file brings steps, flags overrule it, and a failed tear-down keeps the results so far', async () => {
  const { url, hits } = await shop({ routes: { '/cart': { seat: 'C3' } } });
  const { json } = project({
    'drill.yaml': `
count-url: /nowhere
countPath: items
setup: [{ request: POST /cart, as: cart }]
params: { seat: "\${cart.seat}", requestId: "\${key}" }
teardown:
  - request: POST /missing`,
  });
  const { code, data, error } = await json([
    'drill',
    url,
    'book',
    '--settings',
    'drill.yaml',
    '--count-url',
    '/bookings',
  ]);
  expect(hits.find(({ path }) => path === '/book').body).toBe('{"seat":"C3"}');
  expect([code, ...verdicts(data).slice(0, 2)]).toEqual([1, 'baseline passed', 'lost-response skipped']);
  expect(error).toMatch(/^drill\.yaml:7:\d+: A teardown step failed/);
});

test.each([
  [PARAMS, 'Give either --count-url or --count-tool.'],
  [COUNT, 'Give a tool or --button.'],
  [[...COUNT, '--button', '#go'], 'Set --identity to the selector'],
  [['book', ...COUNT, '--params', '{"a": "${kye}"}'], '--params: Nothing is named "kye"'],
  [[...PARAMS, ...COUNT, '--changed', '{"seat": "A1"}'], 'Nothing in --changed differs from --params.'],
  [[...PARAMS, ...COUNT, '--scenarios', 'lost'], '--scenarios: '],
  [[...PARAMS, ...COUNT, '--other-account', 'none.json'], 'none.json'],
  [[...PARAMS, '--count-url', '/bookings'], 'Say where it is with --count-path, such as items.'],
])('%j is exit 2, and books nothing', async (args, message) => {
  const { url, writes } = await shop();
  const { code, error } = await project().json(['drill', url, ...args]);
  expect([code, error, writes()]).toEqual([2, expect.stringContaining(message), []]);
});

test('any host but loopback needs --allow-writes', async () => {
  const { port, hits } = await shop();
  const { code, errorCode } = await project().json(['drill', `http://shop.test:${port}/`, ...PARAMS, ...COUNT]);
  expect([code, errorCode, hits]).toEqual([2, 'writes_not_allowed', []]);
});

test("a suite's test can be a drill, between the suite's own set-up and tear-down", async () => {
  const [sound, leaky] = [
    await shop({ routes: { '/mark': {} } }),
    await shop({ slot: ({ key }) => key, routes: { '/mark': {} } }),
  ];
  const drill = { ...SETTINGS, otherAccount: 'b.json', scenarios: ['other-account'] };
  const { json } = project({
    'suites/b.json': OTHER_ACCOUNT,
    'suites/shop.webmcp.json': {
      setup: [{ request: '/mark?setup' }],
      teardown: [{ request: '/mark?teardown' }],
      tests: [
        { name: 'sound', url: sound.url, drill },
        { name: 'leaky', url: leaky.url, drill },
      ],
    },
  });
  const { code, data } = await json(['test']);
  expect([code, ...data.tests.map(({ status }) => status)]).toEqual([1, 'passed', 'failed']);
  expect(verdicts(data.tests[1].drill)).toEqual(['baseline passed', 'other-account failed']);
  expect(data.tests[1].failure.message).toContain('Likely cause: Keys are looked up without the account.');
  const marks = sound.hits.filter(({ path }) => path === '/mark').map(({ query }) => [...query.keys()].join());
  expect(marks.join(' ')).toBe('setup teardown setup setup teardown teardown');
});

test.each([
  ['drill: { tool: book, countUrl: /n, identty: id }', 'Unknown key "identty". Did you mean "identity"?'],
  ['drill: { tool: book }', 'Give either countUrl or countTool.'],
  [
    'vars: { id: "${key}" }\n    drill: { tool: book, countUrl: /n, params: { id: "${id}" } }',
    'fresh key per scenario',
  ],
])('in a suite, %s is exit 2 at its line', async (lines, message) => {
  const { json } = project({ 'a.webmcp.yaml': `url: ./\ntests:\n  - name: t\n    ${lines}` });
  const { code, error } = await json(['test']);
  expect([code, error]).toEqual([2, expect.stringMatching(/^a\.webmcp\.yaml:4:/)]);
  expect(error).toContain(message);
});

import { expect, test } from 'vitest';
import { agentProfiles } from '../../src/agents/profiles.ts';
import { sharedHarness } from '../support/harness.ts';
import { TRUST_OUR_KEY, token } from '../support/origin-trial.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { check } from './support.ts';

const harness = sharedHarness();
const profiles = agentProfiles(undefined);
const verdicts = ({ data }) => Object.fromEntries(data.agents.map(({ name, verdict }) => [name, verdict]));

test('check: forms and frames are lost, and only a named agent changes the exit code', async () => {
  const web = await site({
    '/': html(
      '',
      '<form toolname="order" tooldescription="Orders a pizza"><button>Go</button></form><iframe src="/frame"></iframe>',
    ),
    '/frame': html(`tool('framed', () => 'x'.repeat(1501), { description: 'Tells a story' })`),
  });
  const { json, run, read } = project();
  const unasked = await json(['check', web.url]);
  expect(unasked.code).toBe(0);
  expect(verdicts(unasked)).toEqual({ chatgpt: 'blocked', brave: 'degraded', chrome: 'degraded' });
  expect(unasked.data.agents[0].reasons).toMatchObject([
    { tool: 'framed', limit: 'frameTools', source: 'documented' },
    { tool: 'order', limit: 'formTools', source: 'documented' },
  ]);
  const named = await run([
    'check',
    web.url,
    '--no-calls',
    '--agent',
    'chatgpt',
    '--reporter',
    'junit=j.xml',
    '--reporter',
    'markdown=m.md',
  ]);
  expect(named).toMatchObject({ code: 1, stdout: expect.stringMatching(/✗ ChatGPT +blocked/) });
  expect(read('j.xml')).toMatch(/name="ChatGPT"[^>]*>\s*<failure/);
  expect(read('m.md')).toMatch(/ChatGPT.*blocked.*documented/);
});

test('test: changes are counted over a journey, by calls and by clicks, until a new document', async () => {
  const web = await site({
    '/': html(
      `let count = 0, controller;
      const next = () => {
        controller?.abort();
        controller = new AbortController();
        tool('step', () => 1, { description: 'Step ' + count++, signal: controller.signal });
        return count;
      };
      next();
      tool('next', next);`,
      '<button onclick="next()">Next</button>',
    ),
  });
  const changes = (count) => Array.from({ length: count }, () => ({ call: 'next' }));
  const tests = [
    { name: 'under', steps: [...changes(10), { reload: true }, ...changes(10)] },
    { name: 'over', steps: [...changes(9), { click: 'button' }, { click: 'button', expect: { writes: 0 } }] },
  ];
  const { json } = project({
    'a.webmcp.json': { url: web.url, tests },
    'webmcp-proof.config.json': { agents: ['chatgpt'] },
  });
  const under = await json(['test', '--grep', 'under']);
  expect(under.code).toBe(0);
  expect(under.data.agents[0].budgets).toContainEqual(
    expect.objectContaining({ limit: 'maxCatalogChanges', used: 10 }),
  );
  const both = await json(['test']);
  expect(both).toMatchObject({ code: 1, errorCode: 'agent_incompatible', data: { summary: { passed: 2 } } });
  expect(both.data.agents[0]).toMatchObject({ verdict: 'blocked', reasons: [{ where: 'over', source: 'reported' }] });
});

test('test --agent does not pass where it has nothing to judge', async () => {
  const tests = [{ name: 'later', skip: 'not written yet', steps: [{ call: 'a' }] }];
  const { json } = project({ 'a.webmcp.json': { url: './', tests } });
  expect(await json(['test', '--agent', 'chatgpt'])).toMatchObject({
    code: 2,
    error: expect.stringContaining('--agent'),
  });
});

test.each([
  [undefined, 'is missing'],
  [5.5, '5 days left'],
  [60, undefined],
])('off loopback, check looks at a token that expires in %s days', async (days, warning) => {
  const web = await site({});
  // Chromium counts this name as secure, and we count it as another host.
  const origin = `http://shop.localhost.:${web.port}`;
  const meta = days ? `<meta http-equiv="origin-trial" content="${token(origin, days)}">` : '';
  web.routes['/'] = html(`fetch('/visits', { method: 'PUT' }).catch(() => {}); tool('a', () => 1)`, meta);
  const env = { WEBMCP_PROOF_BROWSER_ARGS: `--host-resolver-rules=MAP * 127.0.0.1\n${TRUST_OUR_KEY}` };
  const { code, data } = await project().json(['check', `${origin}/`, '--rule', 'origin-trial'], { env });
  expect(data.tools).toHaveLength(1);
  expect(code).toBe(0);
  expect(data.findings).toMatchObject(
    warning ? [{ severity: 'warning', message: expect.stringContaining(warning) }] : [],
  );
  expect(web.writes()).toEqual([]);
});

test('tools that a call would register on the old API are lost to every agent, unless the page falls back', async () => {
  const page = (api) =>
    html(
      `document.title = 'modelContext' in navigator;
      document.forms[0].onsubmit = (event) => {
        event.preventDefault();
        document.body.append('Two rooms');
        ${api}?.registerTool({ name: 'book_room', description: 'Books a found room.', execute: () => 'Booked' });
        event.respondWith(Promise.resolve({ rooms: 2 }));
      };`,
      '<form toolname="find_room" tooldescription="Finds a free room." toolautosubmit><button>Go</button></form>',
    );
  const web = await site({
    '/old': page('navigator.modelContext'),
    '/both': page('(navigator.modelContext ?? document.modelContext)'),
  });
  const run = async (path) => check(await harness(), web.url + path, { rules: ['registration-failed'], profiles });
  const [old, both] = await Promise.all([run('old'), run('both')]);
  expect(old.findings).toMatchObject([{ severity: 'error', message: expect.stringContaining(': book_room.') }]);
  expect(old.agents[1]).toMatchObject({ name: 'brave', verdict: 'degraded', reasons: [{ tool: 'book_room' }] });
  expect(both.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(both.agents[1].verdict).toBe('works');
});

import { expect, test } from 'vitest';
import { repeated, runSuite } from '../suite/support.ts';
import { html, site } from '../support/site.ts';

const PAGE = html(`
const post = (url) => fetch(url, { method: 'POST', mode: 'no-cors', body: 'seat=1' });
if (location.search) post('/on-load').catch(() => {});
tool('save', () => post('/save').then(() => 'saved'));
tool('search', () => post('/search').then(() => 'found'));
tool('audit', () => post('/audit').then(() => 'sent'));
tool('remote', () => post('http://api.test:' + location.port + '/save').then(() => 'saved'));
tool('broken', () => { throw new Error('no'); });`);
const shop = () => site({ '/': PAGE, '/save': {}, '/search': {}, '/audit': {} });
const paths = ({ writes }) => writes().map(({ path }) => path);

test('blockWrites counts writes and sends none, also on a reused page', async () => {
  const web = await shop();
  const tests = [
    '{ call: save, expect: { writes: 1, requests: { POST /save: { body: { seat: "1" } } } } }',
    '{ call: save, wait: false }',
    '{ call: search, expect: { value: found } }',
    '{ call: audit, expect: { status: failed } }',
    '{ call: save, expect: { writes: 0 } }',
    '{ call: save, expect: { status: completed } }',
    '{ call: broken }',
    '{ fault: lost-response }, { call: save }',
  ].map((steps) => repeated(1, steps, 'url: /?load,'));
  const { outcomes, tests: results } = await runSuite(
    `blockWrites: true\nisolation: storage\ntests:\n${tests.join('')}${repeated(1, '{ call: save }', 'blockWrites: false,')}`,
    { url: web.url, config: { reads: ['POST /search'], ignore: ['/audit'], test: { screenshots: false } } },
  );
  expect(outcomes).toEqual([
    ...Array(4).fill('passed'),
    'expectation_failed',
    'webmcp_failed',
    'webmcp_failed',
    'fault_not_fired',
    'passed',
  ]);
  expect(paths(web)).toEqual(['/search', '/save']);
  expect(results[4].invoke).toBeUndefined();
});

test('a replayed eval case is skipped at a blocked write, unless that write fails it', async () => {
  const web = await shop();
  const cases = [
    { expectedCall: [{ functionName: 'save', result: 'saved' }] },
    { expectedCall: [{ functionName: 'remote', result: 'saved' }] },
    { expectedCall: ['remote'], noWrites: true },
    { expectedCall: ['save'], setup: [{ request: `POST http://api.test:${web.port}/save` }] },
  ].map((each, at) => ({ prompt: `case ${at}`, ...each }));
  const { outcomes, tests } = await runSuite(JSON.stringify({ cases }), { url: web.url });
  expect(outcomes).toEqual(['passed', 'skipped', 'expectation_failed', 'skipped']);
  expect(tests[1].reason).toMatch(/^POST http:\/\/api.test:\d+\/save was blocked. Pass --allow-writes/);
  expect(paths(web)).toEqual(['/save']);
});

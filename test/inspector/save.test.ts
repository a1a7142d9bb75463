import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../support/project.ts';
import { html } from '../support/site.ts';
import { COOKIE, connect, inspect, placeOf, shop } from './support.ts';

const stepsOf = ({ text }) => parse(text).tests[0].steps;

test('typing, choosing, dialogs, cancel and links become steps that pass, without secrets', async () => {
  const served = await shop();
  const folder = project({ 'webmcp-proof.config.yaml': `baseUrl: ${served.url}` });
  const ui = await connect((await inspect(folder, [])).url);
  const click = (name, more) => ui.gesture({ type: 'click', ...placeOf(name) }, more);

  await click('coupon');
  for (const text of 'TEAS') await ui.gesture({ type: 'text', text });
  await ui.gesture({ type: 'key', key: 'Backspace' });
  await ui.gesture({ type: 'key', key: 'Tab' });
  await ui.gesture({ type: 'text', text: 'open sesame' });
  expect((await click('size')).options.map(({ label }) => label)).toEqual(['S', 'M']);
  await ui.gesture({ type: 'choose', value: 'M' });
  expect(await click('forget')).toEqual({ dismissed: 'Forget all?' });
  await click('forget', { acceptDialogs: true });
  const fields = { coupon: 'TEA', pinned: true, size: 'M', forgot: true };
  expect((await ui.run('fields')).call.value).toEqual(fields);

  expect((await ui.run('ask', {}, { acceptDialogs: true })).call.value).toEqual({ agreed: true });
  expect((await ui.run('me')).call.value.visit).toBe(COOKIE);
  // Only the browser knows that "pin" names a password field, and "Run again" must still send it whole.
  const unlocked = await ui.run('unlock', { pin: 'open sesame' });
  await ui.send({ op: 'again', row: unlocked.id });
  expect(ui.calls().at(-1).call).toMatchObject({ input: { pin: '[redacted]' }, value: { open: true } });
  await ui.run('echo', { text: '${env.HOME}', $length: 1 });
  const hanging = ui.run('hang');
  await ui.until(() => ui.calls().at(-1).call.toolName === 'hang');
  await ui.send({ op: 'cancel', row: ui.calls().at(-1).id });
  await hanging;
  await click('about');
  await ui.until(() => ui.seen.page.tools[0]?.name === 'hours');
  await ui.run('hours');

  const saved = await ui.send({ op: 'save', save: ui.test() });
  expect(saved.text).not.toMatch(new RegExp(`sesame|${COOKIE}|127\\.0\\.0\\.1`));
  expect(JSON.stringify(ui.rows())).not.toContain('sesame');
  expect(stepsOf(saved).slice(0, 7)).toEqual([
    { fill: 'input[name="coupon"]', value: 'TEA' },
    { fill: 'input[name="pin"]', value: '${env.WEBMCP_TEST_PIN}' },
    { fill: '#size', value: 'M' },
    { click: '#forget' },
    { dialog: 'accept' },
    { click: '#forget' },
    { call: 'fields', expect: { value: fields, writes: 0 } },
  ]);
  const env = { WEBMCP_TEST_PIN: 'open sesame', WEBMCP_TEST_PIN_2: 'open sesame' };
  expect(saved.notes[0]).toBe('Secrets are not in the file. Set WEBMCP_TEST_PIN, WEBMCP_TEST_PIN_2 before a run.');
  const run = await folder.run(['test'], { env });
  expect(run.code, run.stdout + run.stderr + saved.text).toBe(0);

  // With the link left out, the test still has to get there.
  const rows = ui.calls().flatMap(({ id, call }) => (['me', 'hours'].includes(call.toolName) ? id : []));
  const part = await ui.send({ op: 'draft', save: ui.test({ rows }) });
  expect(stepsOf(part).map((step) => step.call ?? step.goto)).toEqual(['me', '/about', 'hours']);
  expect(part.notes.join()).toContain('the rows that you did not select');
});

test('a routine from selected calls runs up to its write, and a test makes a new idempotency key', async () => {
  const [served, folder] = [await shop(), project()];
  const ui = await connect((await inspect(folder, [`${served.url}?token=${COOKIE}2`])).url);
  await ui.run('me');
  const search = await ui.run('search', { words: 'tea' });
  const buy = await ui.run('buy', { item: search.call.value.items[0].id, requestId: 'once' });
  const rows = [search.id, buy.id];

  const save = {
    as: 'routine',
    rows,
    name: 'Buy',
    file: 'buy.routine.yaml',
    inputs: { words: 'tea' },
    account: 'me:user',
  };
  const { command, text } = await ui.send({ op: 'save', save });
  expect(command).toBe('webmcp-proof routine run buy.routine.yaml --input words=tea');
  expect(parse(text)).toMatchObject({ inputs: { words: 'string' }, account: { tool: 'me', path: 'user' } });
  expect((await folder.json(command.split(' ').slice(1))).data.status).toBe('needs_confirmation');
  expect(served.state.orders).toBe(1);

  const saved = await ui.send({ op: 'save', save: ui.test({ rows }) });
  expect(text + saved.text).not.toMatch(new RegExp(`${COOKIE}|redacted`));
  expect(saved.notes.join()).toContain("A secret in the page's URL is left out");
  expect(await ui.send({ op: 'try', file: 'it.webmcp.yaml' })).toMatchObject({ passed: true });
  expect(served.state.orders).toBe(2);
});

test('a served folder is named by its path; nothing is overwritten, or written outside the project', async () => {
  const outside = project();
  const folder = project({
    'site/index.html': html(`tool('days', () => ({ days: 3 }), { annotations: { readOnlyHint: true } })`),
    'old.webmcp.yaml': 'mine',
  });
  symlinkSync(outside.dir, folder.path('link'), 'junction');
  symlinkSync(outside.path('gone'), folder.path('dangling.webmcp.yaml'), 'junction');
  mkdirSync(folder.path('.git'));
  const ui = await connect((await inspect(folder, ['./site/'])).url);
  const save = (file) => ui.send({ op: 'save', save: ui.test({ file }) });
  await expect(save('a.webmcp.yaml')).rejects.toThrow('Select at least one call');
  await ui.run('days');

  for (const [file, reason] of [
    ['old.webmcp.yaml', 'already exists'],
    ['dangling.webmcp.yaml', 'already exists'],
    [outside.path('a.webmcp.yaml'), 'outside the project'],
    [`../${outside.dir.split(/[\\/]/).at(-1)}/a.webmcp.yaml`, 'outside the project'],
    ['link/new/a.webmcp.yaml', 'outside the project'],
    ['.git/a.webmcp.yaml', 'hidden folders'],
    ['old.webmcp.yaml/a.webmcp.yaml', 'is in the way'],
    ['package.json', 'ends in .webmcp.yaml'],
    ['', 'ends in .webmcp.yaml'],
  ]) {
    await expect(save(file), file).rejects.toThrow(reason);
  }
  expect([readdirSync(outside.dir), folder.read('old.webmcp.yaml')]).toEqual([[], 'mine']);
  await expect(ui.send({ op: 'try', file: 'old.webmcp.yaml' })).rejects.toThrow(
    'Only a test that this inspector has saved',
  );
  await expect(ui.send({ op: 'goto', url: 'about:blank' })).rejects.toThrow('is not an HTTP URL');
  await expect(ui.send({ op: 'open' })).rejects.toThrow('Invalid or oversized request');

  expect(parse((await save('checks/days.webmcp.yaml')).text).url).toBe('../site');
  expect(await ui.send({ op: 'try', file: 'checks/days.webmcp.yaml' })).toMatchObject({ passed: true });
  folder.write('site/index.html', html(`tool('days', () => ({ days: 5 }))`));
  expect(await ui.send({ op: 'try', file: 'checks/days.webmcp.yaml' })).toMatchObject({
    passed: false,
    text: expect.stringContaining('expected 3'),
  });
});

test('the live view scrolls, names an element in a shadow root, and says that a frame is out of reach', async () => {
  const body = `<style>body{margin:0;height:300vh} #host,iframe{position:fixed;width:40vw;height:90vh} iframe{right:0}</style>
<div id="host"></div><iframe srcdoc="<button style='width:100%;height:90vh' onclick='parent.framed = true'>In</button>"></iframe>`;
  const script = `host.attachShadow({ mode: 'open' }).innerHTML = '<button style="width:100%;height:100%" onclick="window.shaded = true"></button>';
tool('scrolled', () => new Promise((done) => (scrollY ? done(true) : addEventListener('scroll', () => done(true)))));
tool('seen', () => ({ shaded: window.shaded === true, framed: window.framed === true }));`;
  const folder = project({ 'page.html': html(script, body) });
  const ui = await connect((await inspect(folder, ['./page.html'])).url);
  await ui.gesture({ type: 'scroll', x: 0.5, y: 0.5, right: 0, down: 200 });
  expect((await ui.run('scrolled')).call.value).toBe(true);
  for (const x of [0.2, 0.8]) await ui.gesture({ type: 'click', x, y: 0.5 });
  expect((await ui.run('seen')).call.value).toEqual({ shaded: true, framed: true });

  const draft = await ui.send({ op: 'draft', save: ui.test() });
  expect(stepsOf(draft).map((step) => step.call ?? step.click)).toEqual(['scrolled', 'body > div button', 'seen']);
  expect(draft.notes.join()).toContain('inside a frame is left out');
});

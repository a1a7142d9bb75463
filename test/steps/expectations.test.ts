import { describe, expect, test } from 'vitest';
import { sharedHarness } from '../support/harness.ts';
import { pairs, runOn } from './support.ts';

const harness = sharedHarness();
const call = (expected: string) => `- { call: a, expect: ${expected} }`;
const post = "fetch('/api', { method: 'POST', body: '{}' })";

describe('the answer', () => {
  pairs(harness, {
    output: {
      steps: call('{ output: { days: 3 } }'),
      script: "tool('a', () => ({ days: broken ? 5 : 3, unit: 'working' }))",
      says: 'a returned days: 5, expected 3',
    },
    'value, inside an MCP-style wrapper': {
      steps: call('{ value: { days: 3 } }'),
      script: "tool('a', () => ({ content: [{ type: 'text', text: JSON.stringify({ days: broken ? '3' : 3 }) }] }))",
      says: 'a returned days: "3", expected 3',
    },
    'a throw fails a call that expects nothing': {
      steps: '- call: a',
      script: "tool('a', () => { if (broken) throw new Error('Out of stock'); return 'Error codes explained'; })",
      says: /a failed: .*Out of stock/,
    },
    'a refusal fails, although the output matches': {
      steps: call('{ output: { days: 3 } }'),
      script: "tool('a', () => ({ days: 3, isError: broken }))",
      says: 'Its status is refused, expected completed',
    },
    'an expected failure': {
      steps: call('{ status: failed, error: { $contains: stock } }'),
      script: "tool('a', () => { if (!broken) throw new Error('Out of stock'); return 1; })",
      says: 'Its status is completed, expected failed',
    },
    error: {
      steps: call('{ status: failed, error: { $contains: stock } }'),
      script: "tool('a', () => { throw new Error(broken ? 'x is undefined' : 'Out of stock'); })",
      says: 'a gave the error',
    },
    "the tool's own outputSchema": {
      steps: '- call: a',
      script:
        "tool('a', () => ({ days: broken ? '3' : 3 }), { outputSchema: { properties: { days: { type: 'number' } } } })",
      says: 'broke its own outputSchema',
    },
  });
});

test('durationMs is the time until the answer', async () => {
  const script = "tool('a', () => new Promise((answer) => setTimeout(answer, 120, 1)))";
  const steps = `${call('{ durationMs: { $gte: 100 } }')}\n${call('{ durationMs: { $lt: 100 } }')}`;
  const { failure } = await runOn(await harness(), { steps, script });
  expect(failure).toMatchObject({ location: { line: 2 }, expected: 'a number below 100' });
});

test('a failure says what came instead, where it was thrown, and which reference had no value', async () => {
  const script = "tool('a', () => ({ Days: 3, items: Array(200).fill(1) })); tool('b', () => null.x)";
  const failureOf = async (steps) => (await runOn(await harness(), { steps, script })).failure;
  const { message, others } = await failureOf(call('{ output: { days: 3, items: { $length: 1 } } }'));
  expect(message).toContain('a returned no days, expected 3\nThe whole output: {"Days":3');
  expect(others[0]).toContain('… (200 elements), expected a length of 1');
  expect((await failureOf('- call: b')).message).toMatch(/Thrown at http:.*\/:\d+:\d+/);
  expect((await failureOf('- { call: a, as: a }\n- call: a\n  input:\n    id: ${a.id}')).location.line).toBe(4);
});

test('a page that spins passes no expectation about it', async () => {
  const script = "tool('a', () => setTimeout(() => { for (;;); }))";
  const steps = `- { call: a, timeout: 5000 }\n- expect: { page: { title: { $not: Test page } } }`;
  expect((await runOn(await harness(), { steps, script }, false, 200)).failure).toMatchObject({ kind: 'timeout' });
});

describe('effects', () => {
  pairs(harness, {
    'writes: 0': {
      steps: call('{ writes: 0 }'),
      script: `tool('a', async () => { await (broken ? ${post} : fetch('/api')); return 1; })`,
      says: /a made 1 write, expected 0\n {2}POST http:.*\/api → 200/,
    },
    'a write that comes after the answer': {
      steps: call('{ writes: 0 }'),
      script: `tool('a', () => { setTimeout(() => (broken ? ${post} : fetch('/api')), 100); return 1; })`,
      says: 'a made 1 write, expected 0',
    },
    'a write sent twice': {
      steps: call('{ writes: 1 }'),
      script: `tool('a', async () => { await ${post}; if (broken) await ${post}; return 1; })`,
      says: 'a made 2 writes, expected 1',
    },
    'requests in all': {
      steps: call('{ requests: { $lte: 1 } }'),
      script: "tool('a', async () => { await fetch('/api'); if (broken) await fetch('/api?again'); return 1; })",
      says: 'a made 2 requests, expected at most 1',
    },
    'a request to a route': {
      steps: call('{ requests: { POST /api: 1 } }'),
      script: "tool('a', async () => (await fetch('/api', { method: broken ? 'PUT' : 'POST' })).status)",
      says: /made 0 requests to POST \/api, expected 1\n {2}PUT/,
    },
    "a request's body": {
      steps: call('{ requests: { /api: { body: { seats: 1 } } } }'),
      script:
        "tool('a', async () => (await fetch('/api', { method: 'POST', body: JSON.stringify({ seats: broken ? 2 : 1 }) })).status)",
      says: '/api sent seats: 2, expected 1',
    },
    "a request's status, which the tool hides": {
      steps: call('{ requests: { /save: { status: 201 } } }'),
      script: "tool('a', async () => { await fetch('/save', { method: 'POST' }); return 'saved'; })",
      routes: (broken) => ({ '/save': (_, response) => response.writeHead(broken ? 500 : 201).end() }),
      says: '/save got the status 500, expected 201',
    },
    'a stored value, assigned after the answer as a React effect does': {
      steps: call('{ storage: { local: { cart: [{ id: 7 }] } } }'),
      script: `const store = localStorage; const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => { store.cart = JSON.stringify([{ id: broken ? 8 : 7 }]); };
        tool('a', () => { port2.postMessage(0); return 1; })`,
      says: 'a left in localStorage "cart" [0].id: 8, expected 7',
    },
    'a removed key, which an untouched one is not': {
      steps: call('{ storage: { session: { draft: { $absent: true } } } }'),
      script: "tool('a', () => { if (!broken) sessionStorage.removeItem('draft'); return 1; })",
      says: 'a did not write sessionStorage "draft". It wrote nothing to storage.',
    },
    'no storage change, where the same value is saved again': {
      steps: call('{ storage: 0 }'),
      script: "localStorage.n = 1; tool('a', () => { localStorage.setItem('n', broken ? 2 : 1); return 1; })",
      says: 'a changed 1 storage key (localStorage "n"), expected 0',
    },
    'no storage change from a step that is no call': {
      steps: '[{ reload: true, expect: { storage: 0 } }]',
      script: 'if (broken) localStorage.loads = Number(localStorage.loads ?? 0) + 1;',
      says: 'reload changed 1 storage key (localStorage "loads"), expected 0',
    },
    effects: {
      steps: call('{ effects: { $some: { kind: storage, key: cart } } }'),
      script: "tool('a', () => { localStorage.setItem(broken ? 'other' : 'cart', 1); return 1; })",
      says: 'a had the effects',
    },
  });
});

describe('the catalog', () => {
  const later = (name: string) => `setTimeout(() => tool('${name}', () => 1), 30)`;
  pairs(harness, {
    present: {
      steps: call('{ tools: { present: checkout } }'),
      script: `tool('a', () => { if (!broken) ${later('checkout')}; return 1; })`,
      says: 'No tool "checkout". The page offers: a',
    },
    'absent, on a page whose tools come late': {
      steps: '- expect: { tools: { absent: admin } }',
      script: "setTimeout(() => tool(broken ? 'admin' : 'a', () => 1), 300)",
      says: 'The page offers "admin", expected it to be absent',
    },
    'absent, once a call has taken it away': {
      steps: call('{ tools: { absent: b } }'),
      script:
        "const end = new AbortController(); tool('b', () => 1, { signal: end.signal }); tool('a', () => broken || !setTimeout(() => end.abort(), 30))",
      says: 'expected it to be absent',
    },
    exactly: {
      steps: '- expect: { tools: { exactly: [a, b] } }',
      script: "for (const name of broken ? 'abc' : 'ba') tool(name, () => 1)",
      says: 'The page offers "c"',
    },
    schema: {
      steps: '- { call: a, input: { id: 1 }, expect: { tools: { schema: { a: { required: [] } } } } }',
      script: "tool('a', () => 1, { inputSchema: { type: 'object', required: broken ? ['id'] : [] } })",
      says: 'The inputSchema of a has required: ["id"]',
    },
    annotations: {
      steps: call('{ tools: { annotations: { a: { readOnly: true } } } }'),
      script: "tool('a', () => 1, { annotations: broken ? { readOnly: true } : { readOnlyHint: true } })",
      says: 'The annotations of a has',
    },
  });
});

describe('the page', () => {
  const after = (change: string) => `tool('a', () => { setTimeout(() => { ${change} }, 60); return 1; })`;
  const page = (expected: string) => call(`{ page: ${expected} }`);
  pairs(harness, {
    'text, which must be visible': {
      steps: page('{ text: Booked for you }'),
      body: '<p id=s hidden>Booked\n  for you</p>',
      script: after('s.hidden = broken'),
      says: 'expected text containing "Booked for you" (after 200 ms)',
    },
    'text inside a web component': {
      steps: page('{ text: { $contains: Booked, $not: { $contains: color } } }'),
      body: '<x-card id=s></x-card>',
      script: after(`s.attachShadow({ mode: 'open' }).innerHTML =
        '<style>p { color: red }</style><!-- color --><div style="display: contents"><p>Booked</p></div>'; s.hidden = broken`),
      says: 'expected text containing "Booked"',
    },
    "an element's whole text": {
      steps: page('{ text: { "#s": Booked } }'),
      body: '<p id=s>Not Booked</p>',
      script: after("if (!broken) s.textContent = ' Booked '"),
      says: '"#s" shows "Not Booked", expected "Booked"',
    },
    'the text of several elements': {
      steps: page('{ text: { li: [A] } }'),
      body: '<ul><li>A<li id=s>A</ul>',
      script: after('if (!broken) s.remove()'),
      says: '"li" shows ["A","A"]',
    },
    value: {
      steps: page('{ value: { "#n": Ada, "#c": true } }'),
      body: '<input id=n><input id=c type=checkbox>',
      script: after("n.value = 'Ada'; c.checked = !broken"),
      says: /"#[nc]" holds/,
    },
    visible: {
      steps: page('{ visible: "#s" }'),
      body: '<p id=s hidden>Done</p>',
      script: after('s.hidden = broken'),
      says: '"#s" is hidden, expected it to be visible',
    },
    hidden: {
      steps: page('{ hidden: "#s" }'),
      body: '<p id=s>Loading</p>',
      script: after('if (!broken) s.remove()'),
      says: '"#s" is visible, expected it to be hidden',
    },
    focused: {
      steps: page('{ focused: "#n" }'),
      body: '<input id=n><input id=m>',
      script: after('(broken ? m : n).focus()'),
      says: '"#n" is not focused',
    },
    url: {
      steps: page('{ url: /done }'),
      script: after("history.pushState(null, '', broken ? '/done/not' : '/done')"),
      says: 'expected "/done"',
    },
    'title, across a navigation': {
      steps: page('{ title: Done }'),
      script: after("location.href = '/next'"),
      routes: (broken) => ({ '/next': `<title>${broken ? 'Error' : 'Done'}</title>` }),
      says: /The title is|could not be read/,
    },
  });
});

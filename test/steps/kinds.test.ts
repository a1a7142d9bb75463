import { describe, expect, test } from 'vitest';
import { sharedHarness } from '../support/harness.ts';
import { html } from '../support/site.ts';
import { pairs, runOn } from './support.ts';

const harness = sharedHarness();
const post = "fetch('/api', { method: 'POST', body: '{}' })";
const form = '<form id=f toolname=book tooldescription=Books><input name=who><button id=go>Book</button></form>';

describe('calls', () => {
  pairs(harness, {
    'a tool that registers late, or under another name': {
      steps: '- call: reserve_seat',
      script: "broken ? tool('reserve_seats', () => 1) : setTimeout(() => tool('reserve_seat', () => 1), 300)",
      says: 'Did you mean "reserve_seats"?',
    },
    "one call's result is the next one's input": {
      steps:
        '- { call: find, as: found }\n- { call: echo, input: { id: "${found.items[0].id}" }, expect: { output: { id: 7 } } }',
      script: "tool('find', () => ({ items: broken ? [] : [{ id: 7 }] })); tool('echo', (input) => input)",
      says: '${found.items[0].id} has no value: found.items is []',
    },
    'a call that never answers': {
      steps: '- { call: a, timeout: 300, expect: { status: timed_out } }',
      script: "tool('a', () => (broken ? Promise.reject(new Error('no')) : new Promise(() => {})))",
      says: 'expected timed_out',
    },
    'validate: false': {
      steps: '- { call: a, validate: false, expect: { status: refused } }',
      script: "tool('a', () => ({ isError: !broken }), { inputSchema: { type: 'object', required: ['id'] } })",
      says: 'expected refused',
    },
    'a form waits for its person, and books once': {
      steps: `
- { call: book, input: { who: Ada }, as: booking, expect: { status: awaiting_user, writes: 0 } }
- click: "#go"
- { await: booking, expect: { output: { ok: true }, writes: 1 } }`,
      body: form,
      script: `f.onsubmit = (event) => { event.preventDefault(); event.respondWith(${post}.then((r) => r.json())); };
        if (broken) f.oninput = () => ${post};`,
      says: 'book made 1 write, expected 0',
    },
    'a form that navigates': {
      steps:
        '- { call: track, input: { id: A1 }, expect: { output: [{ state: sent }], page: { url: "/result?id=A1" } } }',
      body: '<form toolname=track tooldescription=Tracks toolautosubmit action=/result><input name=id><button>Go</button></form>',
      routes: (broken) => ({
        '/result': (_, response) =>
          response
            .writeHead(broken ? 500 : 200, { 'content-type': 'text/html' })
            .end('<script type="application/ld+json">{"state":"sent"}</script>'),
      }),
      says: /track failed: .*500/,
    },
    'a call that nobody awaits must still complete': {
      steps: '- { call: a, wait: false }\n- call: b',
      script: `let go; tool('a', () => new Promise((yes, no) => { go = broken ? no : yes; })); tool('b', () => go('late') ?? 1)`,
      says: 'No step awaits or cancels this call',
    },
    'cancel, of a tool that must then not write': {
      steps: '- { call: a, wait: false, as: slow }\n- { cancel: slow, expect: { writes: 0 } }',
      script: `tool('a', (_, { signal }) => new Promise(() => { signal.onabort = () => broken && ${post}; }))`,
      says: 'a made 1 write, expected 0',
    },
  });

  test('a hang is a timeout, and input against the schema a mistake in the file', async () => {
    const script = "tool('a', () => new Promise(() => {}), { inputSchema: { properties: { n: { type: 'number' } } } })";
    const hang = await runOn(await harness(), { steps: '- { call: a, timeout: 200 }', script });
    expect(hang.failure).toMatchObject({ kind: 'timeout', code: 'webmcp_timed_out' });
    const wrong = await runOn(await harness(), { steps: '- call: a\n  input: { n: one }', script });
    expect(wrong.failure).toMatchObject({ kind: 'invalid', code: 'webmcp_invalid_input', location: { line: 2 } });
  });

  test('frame picks one of several tools with one name', async () => {
    const pair = {
      script: `tool('who', () => 'top'); tool('other', () => 'http://localhost:' + location.port);
        document.body.innerHTML = '<iframe allow=tools src="http://localhost:' + location.port + '/frame"></iframe><iframe src=/own></iframe>';`,
      body: '<body>',
      routes: () => ({ '/frame': html("tool('who', () => 'frame')"), '/own': html("tool('who', () => 'own')") }),
      steps: `
- { call: other, as: origin }
- { call: who, frame: "\${origin}", expect: { output: frame } }
- { call: who, frame: /, expect: { output: own } }
- { call: who, frame: top, expect: { output: top } }
- call: who`,
    };
    expect((await runOn(await harness(), pair)).failure).toMatchObject({
      code: 'webmcp_ambiguous_tool',
      message: expect.stringContaining('frame: top'),
      location: { line: 6 },
    });
  });
});

describe('the page', () => {
  pairs(harness, {
    goto: {
      steps: '- goto: /next\n- call: b',
      routes: (broken) => (broken ? {} : { '/next': html("tool('b', () => 1)") }),
      says: '/next answered 404',
    },
    'goto, to a page that must be closed': {
      steps: '- { goto: /admin, expect: { status: 403 } }',
      routes: (broken) => ({ '/admin': (_, response) => response.writeHead(broken ? 200 : 403).end('Hello') }),
      says: 'got the status 200, expected 403',
    },
    reload: {
      steps: '- call: add\n- reload: true\n- { call: cart, expect: { output: [book] } }',
      script: `const store = broken ? {} : localStorage;
        tool('add', () => (store.cart = 'book')); tool('cart', () => (store.cart ? [store.cart] : []))`,
      says: 'cart returned []',
    },
    'click, with its writes': {
      steps: '- { click: "text=Save", expect: { writes: 1 } }',
      body: '<button id=b>Save</button>',
      script: `b.onclick = () => { ${post}; if (broken) ${post}; }`,
      says: 'click text=Save made 2 writes',
      waitMs: 20_000,
    },
    'click, on a button that never comes': {
      steps: '- click: "#b"',
      body: '<body>',
      script: "if (!broken) setTimeout(() => { document.body.innerHTML = '<button id=b>Go</button>'; }, 50)",
      says: 'Could not click "#b" within 200 ms: nothing on the page matches',
      kind: 'timeout',
    },
    'click, where several elements match': {
      steps: '- click: button',
      body: '<button>A</button><button id=b>B</button>',
      script: 'if (!broken) b.remove()',
      says: '2 elements match',
      waitMs: 20_000,
    },
    'fill and press': {
      steps: `
- { fill: "#n", value: 12 }
- { fill: "#s", value: Large }
- { fill: "#c", value: true }
- { press: Enter, on: "#n" }
- press: Enter
- { call: sent, expect: { output: ["n=12&s=l&c=on", "n=12&s=l&c=on"] } }`,
      body: '<form id=f><input id=n name=n><select id=s name=s><option>S<option value=l>Large</select><input id=c name=c type=checkbox><button>Go</button></form>',
      script: `const sent = []; tool('sent', () => sent); if (broken) s.onchange = () => { n.value = ''; };
        f.onsubmit = (event) => { event.preventDefault(); sent.push(String(new URLSearchParams(new FormData(f)))); }`,
      says: 'sent returned [0]: "n=&s=l&c=on"',
      waitMs: 20_000,
    },
    'dialogs are answered in order': {
      steps:
        '- dialog: dismiss\n- { dialog: accept, text: Ada, message: { $contains: name } }\n- { call: a, expect: { output: [false, Ada] } }',
      script: "tool('a', () => [confirm('Sure?'), prompt(broken ? 'Card?' : 'Your name?')])",
      says: 'The dialog said "Card?"',
    },
    'a dialog that never opens': {
      steps: '- dialog: accept\n- { call: a, expect: { output: true } }',
      script: "tool('a', () => broken || confirm('Sure?'))",
      says: 'No dialog opened to accept',
    },
  });

  test.each(['- click: "a[href"', '- expect: { page: { hidden: "a[href" } }', '- press: Retrun'])(
    'a broken selector or key is a mistake in the file: %s',
    async (steps) => {
      expect((await runOn(await harness(), { steps })).failure).toMatchObject({
        kind: 'invalid',
        code: 'invalid_selector',
      });
    },
  );
});

describe('requests and faults', () => {
  const booking = `tool('book', async ({ id }) => {
    const send = () => fetch('/book', { method: 'POST', body: broken ? String(Math.random()) : id });
    const first = await send().catch(() => null);
    return (first?.ok ? first : await send()).status;
  })`;
  const bookings = () => {
    const keys = new Set();
    return { 'POST /book': ({ body }) => [...keys.add(body)], 'GET /book': () => [...keys] };
  };
  const underFault = (fault: string) => ({
    steps: `- fault: ${fault}\n- { call: book, input: { id: k1 }, expect: { writes: 2 } }\n- { request: /book, expect: { body: { $length: 1 } } }`,
    script: booking,
    routes: bookings,
    says: 'expected a length of 1',
  });

  pairs(harness, {
    "a request has the page's cookies, and its body a name": {
      steps: `
- call: login
- { request: /echo, body: { n: 1 }, headers: { X-A: b }, as: seen, expect: { headers: { Content-Type: { $contains: json } } } }
- { request: PUT /echo, form: { sent: "\${seen.body}" }, expect: { body: { method: PUT, who: user=ada, body: "sent=%7B%22n%22%3A1%7D" } } }`,
      script: "tool('login', () => broken || (document.cookie = 'user=ada'))",
      routes: () => ({ '/echo': ({ method, headers, body }) => ({ method, who: headers.cookie ?? null, body }) }),
      says: 'answered who: null',
    },
    'a request must succeed unless it expects otherwise': {
      steps: '- request: POST /reset',
      routes: (broken) => ({ '/reset': (_, response) => response.writeHead(broken ? 500 : 204).end() }),
      says: 'got the status 500',
    },
    'lost-response': underFault('lost-response'),
    'gateway-error': underFault('gateway-error'),
    'lost-request': {
      steps: '- fault: lost-request\n- { call: a, expect: { output: false } }',
      script: `tool('a', () => ${post}.then(() => true, () => broken))`,
      says: 'a returned true, expected false',
    },
    'slow-response, on a read': {
      steps:
        '- { fault: slow-response, route: GET /api, delay: 150 }\n- { call: a, expect: { durationMs: { $gte: 140 } } }',
      script:
        "tool('a', async () => { await (broken ? new Promise((go) => setTimeout(go, 150)) : fetch('/api')); return 1; })",
      says: 'never fired',
    },
    outcomeUnknown: {
      steps: '- { fault: lost-response, route: /api }\n- { call: a, expect: { outcomeUnknown: true } }',
      script: `tool('a', () => (broken ? fetch('/other', { method: 'POST' }) : ${post}).then(() => 1, () => 0))`,
      says: 'a has outcomeUnknown false, expected true',
    },
  });
});

import { expect, test } from 'vitest';
import { draftRoutine } from '../../../src/features/routine/draft.ts';
import { parseRoutineText, routineText } from '../../../src/features/routine/file.ts';
import { reviewRoutine } from '../../../src/features/routine/review.ts';
import { differenceFrom } from '../../../src/features/routine/shapes.ts';

const ORIGIN = 'https://shop.example';
const post = (path, body = {}) => ({
  kind: 'request',
  method: 'POST',
  url: ORIGIN + path,
  body: typeof body === 'string' ? body : JSON.stringify(body),
  write: true,
  certain: false,
  status: 200,
});
const call = (name, input, value, { effects = [], status = 'completed', url = `${ORIGIN}/`, ...tool } = {}) => ({
  call: { toolName: name, origin: ORIGIN, input, value, status, effects },
  tool: {
    name,
    description: name,
    origin: ORIGIN,
    kind: 'script',
    inputSchema: {},
    annotations: { readOnly: !effects.length },
    ...tool,
  },
  url,
});
async function draft(calls, options = {}, startUrl = `${ORIGIN}/`) {
  const routine = await draftRoutine({ startUrl, startTools: calls.map(({ tool }) => tool), calls }, options);
  return { ...routine, text: await routineText(routine), notes: routine.notes.join('\n') };
}

test('the file holds references, and no account, key, secret or old result', async () => {
  const booked = {
    courseId: 'C-77',
    price: 4321,
    email: 'ada@mail.example',
    requestId: 'old-key',
    pin: 'x',
    password: 'hunter22',
  };
  const { text, steps, notes, inputs } = await draft(
    [
      call('whoami', {}, { id: 'cust_9981', email: 'ada@mail.example' }),
      call(
        'search',
        { topic: 'rust', limit: 1 },
        { total: 1, items: [{ id: 'C-77', topic: 'rust', title: 'Old title' }] },
      ),
      call('check', { courseId: 'C-77' }, { courseId: 'C-77', price: 4321 }),
      call('book', booked, { order: 'O-555' }, { effects: [post('/users/cust_9981/courses/C-77', booked)] }),
    ],
    { inputs: { topic: 'rust' }, account: { tool: 'whoami', path: 'id' } },
    `${ORIGIN}/?token=planted-token&topic=rust`,
  );
  expect(text).not.toMatch(/cust_9981|ada@|old-key|hunter22|C-77|4321|O-555|Old title|rust|planted-token/);
  expect(inputs).toEqual({ topic: 'string', password: 'string' });
  expect(steps).toMatchObject([
    { input: { topic: '${inputs.topic}', limit: 1 } },
    { pick: 'search.items', where: { topic: '${inputs.topic}' }, as: 'course' },
    { input: { courseId: '${course.id}' } },
    {
      input: {
        courseId: '${course.id}',
        price: '${check.price}',
        email: '${account.email}',
        requestId: '${keys.requestId}',
      },
      writes: [{ route: 'POST /users/*/courses/{courseId}' }],
      confirm: { show: ['course', 'check'] },
    },
  ]);
  expect(notes).toContain("book's courseId was in the results of search and check. The earliest is used.");
});

test('a value that is equal by chance is no reference and no input', async () => {
  const { steps } = await draft(
    [
      call('whoami', {}, { id: 1 }),
      call('search', { page: 1, city: 'Oslo' }, { count: 1, city: 'Oslo', items: [{ id: 1, stars: 2 }] }),
      call('book', { hotelId: 1, rooms: 1, nights: 2, city: 'Oslo', note: 'costs ${x}' }, {}),
    ],
    { inputs: { nights: '2' }, account: { tool: 'whoami', path: 'id' } },
  );
  expect(steps.slice(1)).toEqual([
    { pick: 'search.items', as: 'hotel' },
    {
      call: 'book',
      input: { hotelId: '${hotel.id}', rooms: 1, nights: '${inputs.nights}', city: 'Oslo', note: 'costs $${x}' },
    },
  ]);
});

test('lists inside lists are picked in turn, by the inputs that tell their elements apart', async () => {
  const films = [
    { title: 'Up', shows: [{ id: 'S1', time: '18:00' }] },
    {
      title: 'Heat',
      shows: [
        { id: 'S2', time: '18:00' },
        { id: 'S3', time: '21:00' },
      ],
    },
  ];
  const { steps, notes } = await draft(
    [call('list', { q: 'films like Heat' }, films), call('buy', { showId: 'S3' }, {})],
    { inputs: { film: 'Heat' } },
  );
  expect(steps).toMatchObject([
    { input: { q: 'films like ${inputs.film}' } },
    { pick: 'list', where: { title: '${inputs.film}' }, as: 'item' },
    { pick: 'item.shows', as: 'show' },
    { input: { showId: '${show.id}' } },
  ]);
  expect(notes).toContain('a run will ask which show is meant');
});

test('a retry is one step, a failed call is none, and leftovers are pointed out', async () => {
  const input = { requestId: 'k-1', phone: '+47 555 01 234', code: 'X99' };
  const { steps, notes, text } = await draft([
    call('find', {}, 'Use the code X99'),
    call('check', {}, null, { status: 'failed' }),
    call('book', input, null, { effects: [post('/book')], status: 'failed' }),
    call('book', input, {}, { annotations: {} }),
  ]);
  expect(steps).toMatchObject([{ call: 'find' }, { call: 'book', writes: [{ route: 'POST /book' }] }]);
  expect(notes).toMatch(/check is left out[\s\S]*book's phone looks personal[\s\S]*code was inside a text of find/);
  const review = reviewRoutine(await parseRoutineText(text, 'r.yaml'));
  expect(review.asks[0]).toContain('Before book, with its input and the current find.');
  expect(review.writes[0]).toContain('book sends POST /book.');
});

test.each([
  [{ inputs: { topic: 'cooking' } }, 'No recorded call holds the value of --input topic'],
  [{ keys: [{ tool: 'bok', path: 'key' }] }, 'Did you mean "book"?'],
  [{ keys: [{ tool: 'book', path: 'key' }] }, 'has no input key'],
  [{ account: { tool: 'me', path: 'id' } }, 'names no account at "id". It has: user.'],
  [{ statusTool: 'me' }, 'No write has an idempotency key'],
])('the options %j are refused', async (options, message) => {
  const calls = [call('me', {}, { user: 'a' }), call('book', {}, {}, { effects: [post('/book')] })];
  await expect(draft(calls, options)).rejects.toThrow(message);
});

test.each([
  [
    'a mutation',
    { query: 'mutation { a: book(id: "{") { id } }' },
    { query: 'mutation { a: book(id: 2) { x } enrol { id } }' },
  ],
  ['a variable', { query: 'mutation { book }', variables: {} }, { query: 'mutation { book }', variables: { team: 1 } }],
  ['a batch', [{ method: 'book' }], [{ method: 'book' }, { method: 'book' }]],
  ['a form', 'op=book&id=1', 'op=refund&id=1'],
  [
    'a multipart form',
    '--b\r\nContent-Disposition: form-data; name="id"\r\n\r\n1\r\n--b--',
    '--b\r\nContent-Disposition: form-data; name="all"\r\n\r\n1\r\n--b--',
  ],
  ['the kind of body', { id: 1 }, '<book all="1"/>'],
])('on one route, a write differs by %s', async (_, reviewed, changed) => {
  const { steps } = await draft([call('book', {}, {}, { effects: [post('/api', reviewed)] })]);
  const [shape] = steps[0].writes;
  expect(differenceFrom(shape, post('/api', reviewed), {})).toBeUndefined();
  expect(differenceFrom(shape, post('/api', changed), {})).toMatch(/^has /);
});

const FILE = 'url: /\ntools: [{ name: a }, { name: b }]\nsteps:\n  - call: a\n';
test.each([
  ['  - { call: b, input: { id: "${a.items[0].id}" } }', 'Choose the element with a "pick" step'],
  ['  - { call: b, input: { id: "${env.HOME}" } }', 'does not read the environment'],
  ['  - { call: b, input: { id: "${a.id:-1}" } }', 'would continue with a guess'],
  ['  - { call: b, input: { id: "${inputs.id}" } }', '"inputs" lists no "id"'],
  ['  - { call: b, confirm: false }', 'confirm must be true or an object'],
  [
    '  - { call: b, confirm: true }\n  - { call: b, as: c, confirm: { show: a.price } }',
    '"a" is not a read since the last write',
  ],
  ['  - { call: b, reads: [{ route: POST /b }] }', 'b is not read-only'],
  ['  - { call: c }', 'holds no contract for c'],
  ['  - { call: a }', 'The name "a" is taken'],
  ['  - { pick: a.items, wher: {}, as: x }', 'Did you mean "where"?'],
  ['formatVersion: 2', 'Update webmcp-proof'],
])('a file with %s is refused', async (rest, message) => {
  await expect(parseRoutineText(FILE + rest, 'r.yaml')).rejects.toThrow(message);
});

test('a tool that may book with a GET is asked for, and one that only searches is not', async () => {
  const effects = [{ kind: 'request', method: 'GET', url: `${ORIGIN}/x`, write: false, via: 'fetch' }];
  const { steps } = await draft([call('search_books', {}, {}, { effects }), call('book_seat', {}, {}, { effects })]);
  expect(steps.map(({ confirm }) => confirm)).toEqual([undefined, { show: ['search_books'] }]);
});

test('a page that the person went to by hand becomes a goto, and each hidden value an input of its own', async () => {
  const { steps, inputs } = await draft([
    call('search', {}, { id: 'C-77' }),
    call('open', { pin: '[redacted]', code: '[redacted]' }, {}, { url: `${ORIGIN}/courses/C-77?token=abc123` }),
  ]);
  expect(steps[1]).toEqual({ goto: '/courses/${search.id}' });
  expect(inputs).toEqual({ pin: 'string', code: 'string' });
});

test.each(['operationId', 'idempotency_key', 'nonce'])(
  '%s is a key, unless an earlier result gave it',
  async (name) => {
    const write = call('pay', { [name]: 'op-123456' }, {}, { effects: [post('/pay', {})] });
    expect((await draft([write])).steps[0].input).toEqual({ [name]: `\${keys.${name}}` });
    const given = await draft([call('start', {}, { [name]: 'op-123456' }), write]);
    expect(given.steps[1].input).toEqual({ [name]: `\${start.${name}}` });
  },
);

test('a key behind a $ref gets the form that its schema takes', async () => {
  const inputSchema = {
    $ref: '#/$defs/input',
    $defs: { input: { properties: { ticket: { $ref: '#short' } } }, short: { $anchor: 'short', maxLength: 16 } },
  };
  const write = call('pay', {}, {}, { effects: [post('/pay', {})], inputSchema });
  expect((await draft([write], { keys: [{ tool: 'pay', path: 'ticket' }] })).keys).toEqual({ ticket: 'hex16' });
});

test('operationId gets a new value on each run, and a refused call is no step', async () => {
  const { steps, notes } = await draft([
    call('check', {}, { ok: false }),
    call('book', { operationId: 'op-1' }, {}, { effects: [post('/book')] }),
  ]);
  expect(steps).toMatchObject([{ call: 'book', input: { operationId: '${keys.operationId}' } }]);
  expect(notes).toContain('A call of check is left out: it ended as refused.');
});

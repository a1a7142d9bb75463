// Writes the generated files of a fixtures folder. Run it once, in a built checkout of a release; see README.md.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
import { createIdempotency, Rejection } from 'webmcp-proof/idempotency';
import { createAction } from 'webmcp-proof/idempotency/page';

const out = resolve(process.argv[2]);
if (existsSync(join(out, 'runs'))) throw new Error(`${out} is frozen already.`);
const temp = mkdtempSync(join(tmpdir(), 'wp-freeze-'));
const [cwd, home] = [join(temp, 'project'), join(temp, 'home')];
cpSync(join(out, 'project'), cwd, { recursive: true });
symlinkSync(resolve('dist/cli.js'), join(temp, 'webmcp-proof'));

function save(name, content) {
  mkdirSync(dirname(join(out, name)), { recursive: true });
  writeFileSync(join(out, name), typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`);
}
const keep = (from, to) => cpSync(from, join(out, to), { recursive: true });
const listen = async (server) => (await once(server.listen(0, '127.0.0.1'), 'listening')) && server.address().port;

const shop = (await import(pathToFileURL(join(cwd, 'server.mjs')))).createShop();
const port = await listen(shop.server);
const env = {
  PATH: `${temp}:${process.env.PATH}`,
  HOME: temp,
  PORT: port,
  WEBMCP_PROOF_HOME: home,
  WEBMCP_PROOF_BROWSER_ARGS: '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
};

async function cli(exit, line, ...more) {
  const child = spawn('webmcp-proof', ['--json', ...line.split(' '), ...more], { cwd, env });
  child.stdin.end('\n');
  child.stderr.resume();
  const [output, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  if (code !== exit) throw new Error(`${line} exited ${code}, not ${exit}:\n${output.join('')}`);
  return JSON.parse(output.join('')).data;
}

// The storage state.
const login = createServer((_, response) =>
  response
    .writeHead(200, { 'set-cookie': 'user=ada; HttpOnly', 'content-type': 'text/html' })
    .end('<script>localStorage.theme = "light"</script>'),
);
writeFileSync(join(temp, 'empty.json'), '{}');
await cli(
  0,
  `login http://127.0.0.1:${await listen(login)}/ -o ada.json --browser-arg=--headless --config ../empty.json`,
);
login.close();

// Contracts and the routine.
await cli(0, 'contract save --pages pages.yaml -o tools.contract.yaml');
await cli(0, 'contract save / -o tools.contract.json');
await cli(0, 'open /');
for (const [tool, input] of [
  ['search', { name: 'lamp' }],
  ['get_price', { productId: 'P1' }],
  ['place_order', { productId: 'P1', requestId: crypto.randomUUID() }],
  ['pay', { orderId: 'O1', requestId: crypto.randomUUID() }],
]) {
  await cli(0, `invoke ${tool} --params`, JSON.stringify(input));
}
await cli(0, 'routine save order.routine.yaml --input name=lamp --account whoami:id --status-tool get_status');
await cli(0, 'close');
for (const name of ['ada.json', 'tools.contract.yaml', 'tools.contract.json', 'order.routine.yaml']) {
  keep(join(cwd, name), `project/${name}`);
}

// Journals: one between its two writes, and one whose second write got a 503.
// A journal belongs to an origin, so the browser maps a fixed one to the shop's port.
const { WEBMCP_PROOF_BROWSER_ARGS: browserArgs } = env;
env.WEBMCP_PROOF_BROWSER_ARGS = `--host-resolver-rules=MAP shop.localhost 127.0.0.1:${port}, MAP * ~NOTFOUND`;
const routine = 'routine run order.routine.yaml --input name=lamp --config deployed.config.json';
const first = await cli(4, routine);
const { token } = (await cli(4, `${routine} --confirm ${first.confirmation.token}`)).confirmation;
keep(join(home, 'routines'), 'journals/between-writes');
shop.mode = 'down';
await cli(4, `${routine} --confirm ${token}`);
keep(join(home, 'routines'), 'journals/outcome-unknown');
const { key, body } = shop.writes.at(-1);
save('journals/payment.json', { token, key, body });
env.WEBMCP_PROOF_BROWSER_ARGS = browserArgs;

// Run files.
async function freezeRun(name, exit, line) {
  const runs = join(cwd, '.webmcp-proof/runs');
  rmSync(runs, { recursive: true, force: true });
  await cli(exit, line);
  keep(
    join(
      runs,
      readdirSync(runs).find((file) => file.endsWith('.jsonl')),
    ),
    `runs/${name}.jsonl`,
  );
}
const model = `--model openai-compatible:scripted --base-url http://127.0.0.1:${port}/v1`;
shop.mode = 'ok';
await freezeRun('test-passed', 0, 'test --mutate');
await freezeRun('test-failed', 1, 'test failing.yaml');
await freezeRun('test-shard-1', 0, 'test failing.yaml --shard 1/2');
await freezeRun('test-shard-2', 1, 'test failing.yaml --shard 2/2');
await freezeRun('test-stopped', 3, 'test failing.yaml --no-webmcp');
await freezeRun('check', 1, 'check');
await freezeRun('eval-browser', 0, `eval shop.evals.yaml ${model}`);
await freezeRun('eval-local', 1, `eval evals.json --tools schema.json --runs 2 ${model}`);
await freezeRun('drill-passed', 0, 'drill / --settings drill.yaml');
shop.mode = 'forgetful';
await freezeRun('drill-failed', 1, 'drill / --settings drill.yaml --scenarios lost-response');

// Evidence.
const git = (...words) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', ...words], { cwd, env });
git('init', '-q');
git('add', '.');
git('commit', '-qm', 'The shop');
await cli(0, 'verify');
rmSync(join(cwd, 'evidence/latest/report.html'));
keep(join(cwd, 'evidence/latest'), 'evidence');
shop.server.close().closeAllConnections();

// The idempotency table, as the statements that the library sent, and the page's open request.
const db = new PGlite();
const statements = [];
const recording = (target) => ({
  query(text, values) {
    const quoted = (_, at) => `'${values[at - 1].replaceAll("'", "''")}'`;
    if (/^(CREATE|COMMENT|INSERT)/.test(text)) statements.push(`${text.replace(/\$(\d)/g, quoted)};\n`);
    return target.query(text, values);
  },
  exec: (text) => target.exec(text),
  transaction: (run) => target.transaction((tx) => run(recording(tx))),
});
const idempotency = await createIdempotency({ db: recording(db) });
const request = { account: 'ada', operation: 'order', input: { productId: 'P1', note: 'größer', sizes: [1, 2.5] } };
await idempotency.run({ ...request, key: 'completed' }, () => ({ orderId: 'O1' }));
await idempotency.run({ ...request, key: 'rejected' }, () => Promise.reject(new Rejection('sold_out', { left: 0 })));
const handler = idempotency.handler({ operation: 'order', authorize: () => 'ada', run: () => ({ orderId: 'O2' }) });
const headers = { 'idempotency-key': '"over-http"' };
await handler(
  new Request('http://shop.test/api/orders?gift=1', { method: 'POST', headers, body: '{"productId":"P1"}' }),
);
save('idempotency.sql', statements.join(''));
await db.close();

const items = {};
const storage = { length: 0, setItem: (name, value) => Object.assign(items, { [name]: value }) };
const offline = () => Promise.reject(new TypeError('Failed to fetch'));
const action = createAction({ url: '/api/orders', statusUrl: '/api/status', account: 'ada', storage, fetch: offline });
await action.submit({ productId: 'P1' }, { note: 'a lamp' });
save('idempotency-page.json', items);

rmSync(temp, { recursive: true });

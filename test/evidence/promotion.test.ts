// verify from end to end, with our own commands and a real browser in its gates.
import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, modelServer } from '../eval/model-server.ts';
import { html, site } from '../support/site.ts';
import { evalRun, runFile, testRun } from './runs.ts';
import { cli, node, PASS, repository } from './support.ts';

const PAGE = html("tool('window', () => ({ days: 3 })); tool('unused', () => 1);");
const suite = (days = 3) => ({
  url: './page.html',
  tests: [{ name: 'three days', steps: [{ call: 'window', expect: { output: { days } } }] }],
});
const SITE = { 'page.html': PAGE, 'a.webmcp.json': suite() };
const short = ({ data }) => [data.result, data.evidenceLevel, data.webmcp_capability, data.agent_invocation].join(' ');

test('a suite in a real browser earns E3, counts once, and its run file is guarded', async () => {
  const gates = [
    { name: 'browser', run: cli('test') },
    { name: 'again', run: cli('test --reporter junit=.webmcp-proof/out.xml'), junit: '.webmcp-proof/out.xml' },
  ];
  const repo = repository(gates, SITE);
  const verified = await repo.verify();
  expect(short(verified)).toBe('passed E3 passed not_tested');
  expect(verified.data).toMatchObject({
    dirty: false,
    runtime_integration: 'passed',
    test_harness: 'browser_automation',
    tests: { passed: 1, failed: 0, skipped: 0 },
    browsers: [{ webmcp: 'flag', version: expect.stringMatching(/^\d+\./) }],
    tools: [
      { name: 'unused', evidenceLevel: 'E0' },
      { name: 'window', evidenceLevel: 'E3' },
    ],
  });
  expect(repo.read('evidence/latest/summary.md')).toContain('**Level E3**');
  expect((await repo.check(['--min-level', 'E3'])).code).toBe(0);

  const file = `evidence/latest/${verified.data.gates[0].runs[0]}`;
  repo.write(file, repo.read(file).replace('three days', 'five days'));
  const edited = await repo.check();
  expect([edited.code, edited.errorCode]).toEqual([1, 'evidence_failed']);
  expect(edited.error).toContain(`${file} was edited`);
  expect((await repo.json(['report', 'evidence/latest'])).code).toBe(1);
  expect(repo.read('.webmcp-proof/reports/evidence.html')).toContain('<title>This evidence was edited');
});

test('a swallowed failure fails the gate, unless its runs are to be ignored', async () => {
  const run = `${cli('test')} || exit 0`;
  const repo = repository(
    [
      { name: 'on purpose', run, runs: false },
      { name: 'browser', run },
    ],
    { ...SITE, 'a.webmcp.json': suite(5) },
  );
  const verified = await repo.verify();
  expect(short(verified)).toBe('failed E0 failed not_tested');
  expect(verified.error).toMatch(/^The gate "browser" failed.*expected 5.* exited with 0 all the same/);
  const told = repo.read('evidence/latest/gates/02-browser/output.txt') + repo.read('evidence/latest/summary.md');
  const named = [...told.matchAll(/(?:Screenshot|Run file): (.*)/g)];
  expect(named.map(([, path]) => existsSync(repo.path(path)))).toEqual([true, true, true]);
});

test('a polyfill earns nothing', async () => {
  const fake = "Object.defineProperty(document, 'modelContext', { value: { registerTool() {} } });";
  const page = html(`${fake} tool('window', () => ({ days: 3 }));`);
  const repo = repository(
    { gates: [{ name: 'browser', run: cli('test') }], test: { wait: 300 } },
    { ...SITE, 'page.html': page },
  );
  expect(short(await repo.verify())).toBe('failed E0 failed not_tested');
});

test.each(['test', 'list ./page.html'])('without a browser, %s is blocked', async (line) => {
  const repo = repository(
    [
      { name: 'unit', run: PASS },
      { name: 'browser', run: cli(line) },
    ],
    SITE,
  );
  const { code, errorCode, data } = await repo.verify(['--executable-path', './no-browser']);
  expect([code, errorCode, data.evidenceLevel, data.gates[1].status]).toEqual([3, 'gate_blocked', 'E2', 'blocked']);
});

test('a port in use blocks our own run', async () => {
  const { url } = await site({});
  const config = { servers: { command: PASS, url }, gates: [{ name: 'browser', run: cli('test') }] };
  const verified = await repository(config, { 'a.webmcp.json': { ...suite(), url: '/' } }).verify();
  expect(short(verified)).toBe('blocked E0 blocked not_tested');
  expect(verified.error).toContain('is in use');
});

test('what a gate prints, or writes into the project, raises nothing', async () => {
  const claim = { evidenceLevel: 'E5', webmcp_capability: 'passed', agent_invocation: 'passed' };
  const loud =
    "console.log(fs.readFileSync('claim.json', 'utf8'), fs.readFileSync('old.jsonl', 'utf8'));" +
    "fs.cpSync('old.jsonl', '.webmcp-proof/runs/old.jsonl');";
  const files = { 'claim.json': claim, 'old.jsonl': runFile(evalRun()) };
  const repo = repository([{ name: 'loud', run: node(loud) }], files);
  await repo.verify();
  expect(short({ data: repo.evidence() })).toBe('passed E2 not_tested not_tested');
  expect(readdirSync(repo.path('evidence/latest/gates/01-loud'))).toEqual(['output.txt']);

  const forged = node(`${loud} fs.cpSync('claim.json', 'evidence/latest/verification.json')`);
  const forger = repository([{ name: 'loud', run: forged }], files);
  expect(await forger.verify()).toMatchObject({ code: 2, errorCode: 'foreign_evidence' });
  expect((await forger.json(['evidence', 'check'])).success).toBe(false);
});

test.each([
  [
    'from another day',
    runFile(testRun(undefined, { id: 'old', startedAt: '2020-01-01T10:00:00.000Z' })),
    'not a run that this gate made',
  ],
  ['of made-up lines', '{"evidenceLevel":"E4"}\n', 'not a run file'],
])('a run file %s fails the gate that hands it in', async (_, content, reason) => {
  const run = node("fs.cpSync('old.jsonl', process.env.WEBMCP_PROOF_RUN_DIR + '/old.jsonl')");
  const verified = await repository([{ name: 'cached', run }], { 'old.jsonl': content }).verify();
  expect(short(verified)).toBe('failed E0 not_tested not_tested');
  expect(verified.error).toContain(reason);
});

test('--repeat runs in a checkout without ignored files, and refuses a dirty tree', async () => {
  const gates = [{ name: 'unit', run: node("fs.readFileSync('installed')") }];
  const repo = repository({ gates }, { '.gitignore': 'installed', installed: '' });
  const bare = await repo.verify(['--repeat']);
  expect([bare.code, bare.error]).toEqual([1, 'The gate "unit" failed in the clean checkout. It exited with 1.']);

  repo.write('webmcp-proof.config.json', { gates, evidence: { setup: node("fs.writeFileSync('installed', '')") } });
  expect((await repo.verify(['--repeat'])).errorCode).toBe('cannot_repeat');
  repo.commit();
  const repeated = await repo.verify(['--repeat']);
  expect(short(repeated)).toBe('passed E2 not_tested not_tested');
  expect(repeated.data.limitations).toContain('The repeat does not earn E5: it needs E4 in both passes.');
  expect((await repo.check()).code).toBe(0);
});

test('a model behind a custom endpoint earns E4 only once it is declared, and E5 with --repeat', async () => {
  const model = await modelServer([call('window')]);
  const gates = [{ name: 'agent', run: cli(`eval evals.json --url ./page.html --runs 1 ${model.flags.join(' ')}`) }];
  const cases = [{ name: 'asks', prompt: 'How long?', expectedCall: [{ functionName: 'window' }] }];
  const repo = repository(gates, { 'page.html': PAGE, 'evals.json': { cases } });
  expect(short(await repo.verify())).toBe('passed E3 passed not_tested');

  repo.write('webmcp-proof.config.json', { gates, evidence: { realEndpoints: model.baseUrl } });
  repo.commit();
  const { stdout } = await repo.run(['verify', '--repeat']);
  expect(stdout).toContain('Level E5 (declared)');
  expect(repo.evidence()).toMatchObject({
    agent_invocation: 'passed',
    models: [{ name: 'openai-compatible:m', endpoint: model.baseUrl, trust: 'declared' }],
    repeat: { evidenceLevel: 'E4' },
  });
});

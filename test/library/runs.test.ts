import { readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { check, open, runSuites } from '../../src/index.ts';
import { installed } from '../playwright/support.ts';
import { project, ROOT } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const PAGE = html(`
  tool('get_days', () => ({ days: 3 }), { annotations: { readOnlyHint: true } });
  tool('countVisits', () => ({ visits: (localStorage.visits = Number(localStorage.visits ?? 0) + 1) }));`);
const suite = (days) => ({
  tests: [{ name: `${days} days`, steps: [{ call: 'get_days', expect: { value: { days } } }] }],
});

const PLUGIN = `
  export const rules = {
    'snake-case': {
      summary: 'A name is not in snake case.', severity: 'error', fix: 'Rename it.',
      judge: ({ subjects }) => subjects.filter(({ tool }) => /[A-Z]/.test(tool.name)).map((subject) => ({ subject, message: 'Not snake case.' })),
    },
  };
  export const render = (runs) => runs.flatMap((run) => run.view.cases(run)).filter(({ status }) => status === 'failed').map(({ name }) => 'FAILED ' + name).join('\\n');`;

function withConfig(config, files = {}) {
  const made = project({ 'webmcp-proof.config.json': config, 'site/index.html': PAGE, ...files });
  vi.stubEnv('WEBMCP_PROOF_RUN_DIR', '');
  onTestFinished(() => vi.unstubAllEnvs());
  return { ...made, config: made.path('webmcp-proof.config.json') };
}

test('runSuites resolves with a verdict, writes a run file where verify collects, and keepRuns prunes', async () => {
  const { config, path, read } = withConfig(
    { baseUrl: './site/', keepRuns: 1 },
    { 'a.webmcp.json': suite(3), 'b.webmcp.json': suite(5) },
  );
  const passed = await runSuites(path('a.webmcp.json'), { config, reporter: `junit=${path('out.xml')}` });
  expect(passed).toMatchObject({ success: true, error: null, summary: { passed: 1 }, uncalledTools: ['countVisits'] });
  expect(read('out.xml')).toContain('3 days');
  const failed = await runSuites(path('b.webmcp.json'), { config });
  expect(failed).toMatchObject({
    success: false,
    error: expect.stringContaining('expected 5'),
    tests: [{ status: 'failed' }],
  });
  expect(readdirSync(path('.webmcp-proof/runs')).filter((name) => name.endsWith('.jsonl'))).toEqual([
    failed.runFile.split('/').at(-1),
  ]);
  vi.stubEnv('WEBMCP_PROOF_RUN_DIR', path('gate'));
  expect((await runSuites(path('a.webmcp.json'), { config })).runFile).toContain('/gate/');
});

test('rules and reporters get every member that the docs promise', async () => {
  const plugin = `
    const judge = ({ subjects }) => subjects.flatMap((subject) => subject.observations.slice(0, 1).map((seen) => ({
      subject, seen, severity: 'warning', fix: 'Own fix', evidence: ['Own line'],
      message: JSON.stringify([seen.probe.input, seen.probe.validity, seen.call.value, seen.writes]),
    })));
    export const rules = { own: { summary: 's', severity: 'info', fix: 'f', judge } };
    export const render = async ([run]) => JSON.stringify([run.kind, run.view.title(run), run.view.data(run).findings.length, run.view.cases(run)]);`;
  const { config, path, read } = withConfig(
    { baseUrl: './site/', check: { plugins: 'own.mjs' } },
    { 'own.mjs': plugin },
  );
  const reporter = `${path('own.mjs')}=${path('out.json')}`;
  const { findings } = await check(path('site/'), { config, tools: ['get_days'], rules: ['own'], reporter });
  const message = '[{},"valid",{"days":3},[]]';
  expect(findings).toMatchObject([
    { severity: 'warning', fix: 'Own fix', evidence: ['Input: {}', 'Own line'], message },
  ]);
  const text = expect.any(String);
  const reported = {
    group: text,
    name: text,
    status: 'passed',
    durationMs: expect.any(Number),
    message,
    details: text,
  };
  expect(JSON.parse(read('out.json'))).toEqual([
    'check',
    text,
    1,
    expect.arrayContaining([expect.objectContaining(reported)]),
  ]);
});

test('a run that reached no verdict rejects', async () => {
  const { config, dir } = withConfig({});
  const gone = await site({});
  gone.server.close();
  await expect(check(gone.url, { config })).rejects.toMatchObject({ code: 'site_unreachable', exitCode: 3 });
  await expect(runSuites(dir, { config })).rejects.toMatchObject({ exitCode: 2 });
  await expect(check({ url: gone.url })).rejects.toThrow('takes the URL first');
  await expect(check(gone.url, { crawls: true })).rejects.toThrow('Did you mean "crawl"?');
  await expect(runSuites([], { reporter: 'junti' })).rejects.toThrow('Did you mean "junit"?');
});

test('one file adds a rule and a reporter', async () => {
  const { config, run, read, path } = withConfig(
    { baseUrl: './site/', check: { plugins: './own.mjs' } },
    { 'own.mjs': PLUGIN },
  );
  const { code, stdout } = await run([
    'check',
    '--no-calls',
    '--rule',
    'snake-case',
    '--reporter',
    './own.mjs,sarif=out.sarif',
  ]);
  expect({ code, last: stdout.trim().split('\n').at(-1) }).toEqual({ code: 1, last: 'FAILED countVisits: snake-case' });
  expect(read('out.sarif')).toContain('A name is not in snake case.');
  const data = await check(path('site/'), { config, calls: false, rules: ['snake-case'] });
  expect(data).toMatchObject({
    success: false,
    findings: [{ rule: 'snake-case', tool: 'countVisits', fix: 'Rename it.' }],
  });
});

const rule = (judge, name = 'own') =>
  `export default { rules: { '${name}': { summary: 's', severity: 'info', fix: 'f', judge: ${judge} } } };`;

test.each([
  ['export const rules = {', 'could not be loaded'],
  ['export const rule = {};', 'must export rules'],
  [rule('() => []', 'no-tools'), 'which exists'],
  [rule('() => { throw new Error("oops") }'), 'threw: oops'],
  [rule('async () => []'), 'must be synchronous'],
  [rule('() => ["wrong"]'), 'must return an array of { message, subject }'],
])('a broken plugin is exit 2: %s', async (code, message) => {
  const { config, path } = withConfig({ check: { plugins: 'own.ts' } }, { 'own.ts': code });
  await expect(check(path('site/'), { config, calls: false })).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(message),
  });
});

test('a reporter that does not load ends the command before a browser starts', async () => {
  const { run } = project({ 'own.mjs': 'export const report = 1;' });
  for (const [file, message] of [
    ['./own.mjs', 'must export a function render'],
    ['./none.mjs', 'does not exist'],
  ]) {
    const ended = await run(['check', './', '--reporter', file, '--executable-path', './none']);
    expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
});

test('pages share one browser and no state', async () => {
  const { url } = await site({ '/': PAGE });
  const browsers = () =>
    readdirSync(tmpdir()).filter((name) => name.startsWith(`webmcp-proof-profile-${process.pid}-`));
  const [first, second] = await Promise.all([open(url), open(url)]);
  onTestFinished(() => second.close());
  expect(browsers()).toHaveLength(1);
  await first.call('countVisits');
  await first.close();
  expect((await second.call('countVisits')).value).toEqual({ visits: 1 });
  await second.close();
  await expect.poll(browsers, { timeout: 30_000 }).toEqual([]);
});

test('closing adds a write that was left for later to the record of its call, as invoke does', async () => {
  const { url, writes } = await site({
    '/': html(`tool('save', () => { setTimeout(() => fetch('/notes', { method: 'POST' }), 60_000); return 'ok'; })`),
  });
  const page = await open(url);
  const { effects } = await page.call('save');
  await page.close();
  const invoked = await project().json(['invoke', url, 'save']);
  for (const seen of [effects, invoked.data.effects]) expect(seen).toMatchObject([{ method: 'POST', late: true }]);
  expect(writes()).toEqual([]);
});

test('a typed config and plugin compile and load', async () => {
  const made = installed({
    'package.json': { type: 'module' },
    'tsconfig.json': { compilerOptions: { module: 'nodenext', strict: true, noEmit: true, types: [] } },
    'webmcp-proof.config.ts': `
      import { defineConfig } from 'webmcp-proof';
      // @ts-expect-error
      defineConfig({ baseURL: '/' });
      // @ts-expect-error
      defineConfig({ check: { rules: { 'no-tools': 'fatal' } } });
      export default defineConfig({ login: [{ click: '#go' }], check: { plugins: ['./own.ts'], rules: { own: 'off', 'no-tool': 'off' } } });`,
    'own.ts': `
      import { check, runSuites, type Tool } from 'webmcp-proof';
      export const rules = {
        own: { summary: 's', severity: 'info', fix: 'f', judge: ({ subjects }: { subjects: { tool: Tool }[] }) => subjects.map((subject) => ({ subject, message: subject.tool.name })) },
      };
      export const use = async (): Promise<number> => (await check('/', { crawl: true })).summary.coverage + (await runSuites()).summary.failed;`,
  });
  expect(await made.node([`${ROOT}node_modules/typescript/bin/tsc`, '-p', '.'])).toEqual({ code: 0, output: '' });
  expect((await made.run(['check', './'])).stderr).toContain('Unknown key "no-tool". Did you mean "no-tools"?');
});

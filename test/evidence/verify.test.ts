import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../src/runtime/ports.ts';
import { isRunning } from '../../src/util/processes.ts';
import { project } from '../support/project.ts';
import { site } from '../support/site.ts';
import { cli, junit, junitGate, node, PASS, repository, testcase } from './support.ts';

const statuses = ({ gates }) => gates.map(({ status }) => status);
const FOREVER = node("console.log('pid ' + process.pid + '.'); setInterval(() => {}, 1000)");

describe('gates', () => {
  test('are recorded in order, and stop at the first failure', async () => {
    const repo = repository([
      { name: 'lint', run: node("console.log('all tidy')"), static: true },
      { name: 'unit', run: node("console.error('2 is not 3'); process.exit(3)") },
      { name: 'later', run: node("fs.writeFileSync('ran', '')") },
    ]);
    const { code, errorCode, error, stderr } = await repo.verify();
    expect([code, errorCode, error]).toEqual([1, 'gate_failed', 'The gate "unit" failed. It exited with 3.']);
    const evidence = repo.evidence();
    expect(evidence).toMatchObject({ formatVersion: 1, commit: repo.first, dirty: false, result: 'failed' });
    expect(evidence).toMatchObject({ evidenceLevel: 'E1', source_type: 'test_output', deterministic: 'failed' });
    expect(statuses(evidence)).toEqual(['passed', 'failed', 'not_run']);
    const [lint, unit, later] = evidence.gates;
    expect(lint).toMatchObject({ args: ['-e', "console.log('all tidy')"], exitCode: 0 });
    expect([lint.startedAt, lint.endedAt, unit.startedAt].toSorted()).toEqual([
      lint.startedAt,
      lint.endedAt,
      unit.startedAt,
    ]);
    expect(later).toMatchObject({ startedAt: null, endedAt: null, exitCode: null });
    expect(repo.read(`evidence/latest/${unit.log}`)).toBe('2 is not 3\n');
    expect(stderr).toContain('all tidy');
    expect(existsSync(repo.path('ran'))).toBe(false);
  });

  test('the summary shows the two lights apart, and what was not tested', async () => {
    const { code, stdout } = await repository([{ name: 'unit', run: PASS }]).run(['verify']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/✓ Deterministic tests +passed\n– An agent used the tools +not tested/);
    expect(stdout).toContain('Level E2');
    expect(stdout).toContain('No gate showed a tool being discovered and called through native WebMCP.');
  });

  test('Ctrl-C ends the gate and keeps its log', async () => {
    const repo = repository([
      { name: 'slow', run: FOREVER },
      { name: 'later', run: PASS },
    ]);
    const running = repo.start(['verify']);
    const pid = Number(/pid (\d+)\./.exec(await running.printed(/pid \d+\./))[1]);
    running.child.kill('SIGINT');
    expect((await running.done).code).toBe(130);
    expect(statuses(repo.evidence())).toEqual(['blocked', 'not_run']);
    expect(repo.read('evidence/latest/gates/01-slow/output.txt')).toBe(`pid ${pid}.\n`);
    await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
    expect((await repo.check()).errorCode).toBe('evidence_failed');
  });

  test('secrets and terminal controls stay out of the evidence', async () => {
    const run = `${node("console.log('\\x1b[31mkey\\x1b[0m\\x08 ' + process.env.SHOP_TOKEN)")} hunter2-hunter2`;
    const repo = repository([{ name: 'unit', run }]);
    const { stderr } = await repo.verify([], { env: { SHOP_TOKEN: 'hunter2-hunter2' } });
    expect(repo.read('evidence/latest/gates/01-unit/output.txt')).toBe('key\\u0008 [redacted]\n');
    expect(stderr + repo.read('evidence/latest/verification.json')).not.toContain('hunter2');
  });

  test.skipIf(process.platform === 'win32')('any line of a script fails it, and its leftovers are ended', async () => {
    const repo = repository([
      { name: 'daemon', run: 'sleep 600 & echo $!' },
      { name: 'script', run: 'false\ntrue\n' },
    ]);
    expect(statuses((await repo.verify()).data)).toEqual(['passed', 'failed']);
    const pid = Number(repo.read('evidence/latest/gates/01-daemon/output.txt'));
    await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
  });

  test('none runs if the evidence could not be written', async () => {
    const repo = repository([{ name: 'unit', run: node("fs.writeFileSync('ran', '')") }], { evidence: 'a file' });
    expect((await repo.verify()).errorCode).toBe('cannot_write');
    expect(existsSync(repo.path('ran'))).toBe(false);
  });

  test('one that calls verify again is refused', async () => {
    const repo = repository([{ name: 'all', run: cli('verify') }]);
    const { code, stderr } = await repo.verify();
    expect(code).toBe(1);
    expect(stderr).toContain('would never end');
  });

  test("servers: true runs it against the config's servers", async () => {
    const command = node("http.createServer((_, r) => r.end('up')).listen(process.env.PORT, '127.0.0.1')");
    const run = node('fetch(process.env.BASE_URL).then((r) => r.text()).then(console.log)');
    const repo = repository({
      servers: { command, url: 'http://127.0.0.1:${PORT}/' },
      gates: [{ name: 'api', run, servers: true }],
    });
    expect((await repo.verify()).code).toBe(0);
    expect(repo.read('evidence/latest/gates/01-api/output.txt')).toBe('up\n');
  });
});

describe('a gate that could not run is blocked', () => {
  const verdict = async (gate, config = {}) => {
    const { code, data } = await repository({ ...config, gates: [{ name: 'it', ...gate }] }).verify();
    return [code, data.result, data.gates[0].reason];
  };

  test('by its time limit', async () => {
    expect(await verdict({ run: FOREVER, timeout: 200 })).toEqual([3, 'blocked', expect.stringContaining('200 ms')]);
  });

  test('by an exit code that it declares', async () => {
    expect(await verdict({ run: 'exit 75', blockedOn: 75 })).toEqual([3, 'blocked', expect.stringContaining('75')]);
  });

  test.skipIf(process.platform === 'win32')('by a missing program', async () => {
    expect(await verdict({ run: 'no-such-program' })).toEqual([3, 'blocked', expect.stringContaining('missing')]);
  });

  test('by a server that never gets ready', async () => {
    const servers = { command: 'exit 1', url: 'http://127.0.0.1:${PORT}/' };
    const found = await verdict({ run: PASS, servers: true }, { servers });
    expect(found).toEqual([3, 'blocked', expect.stringContaining('before it answered')]);
  });

  test('by a port in use, but not by saying so', async () => {
    const { port } = await site({});
    const taken = await verdict({ run: node(`net.createServer().listen(${port}, '127.0.0.1')`) });
    expect(taken).toEqual([3, 'blocked', `Port ${port} is in use. Free it, or use another.`]);
    const words = `listen EADDRINUSE: address already in use 127.0.0.1:${await freePort()}`;
    const quoted = await verdict({ run: node(`console.log('${words}'); process.exit(1)`) });
    expect(quoted).toEqual([1, 'failed', 'It exited with 1.']);
  });
});

describe('JUnit files', () => {
  test('a test in two gates counts once, and an expected failure passes', async () => {
    const repo = repository([junitGate('unit'), junitGate('api')], {
      '.gitignore': '*.xml',
      'unit.in': junit(
        testcase('adds'),
        testcase('rounds', '<skipped type="pytest.xfail"/>'),
        testcase('pays', '<skipped/>'),
      ),
      'api.in': junit(testcase('adds'), testcase('pays'), testcase('ships', '<skipped/>')),
    });
    const { code, data } = await repo.verify();
    expect([code, data.tests, data.test_harness]).toEqual([0, { passed: 3, failed: 0, skipped: 1 }, 'unit']);
    expect((await repo.verify(['--fail-on-skip'])).error).toContain('--fail-on-skip forbids skipping: pays');
  });

  test.each([
    ['a failure', junit(testcase('adds', '<failure/>')), '1 test failed: adds. The gate exited with 0 all the same.'],
    ['no test that ran', junit(testcase('adds', '<skipped/>')), 'shows no test that ran'],
    ['half a file', junit(testcase('adds')).slice(0, -20), 'unit.xml is not JUnit XML'],
  ])('exit 0 does not outweigh %s', async (_, xml, reason) => {
    const { code, error, data } = await repository([junitGate('unit')], { 'unit.in': xml }).verify();
    expect([code, data.evidenceLevel]).toEqual([1, 'E0']);
    expect(error).toContain(reason);
  });

  test('a file from an earlier run is not read', async () => {
    const repo = repository([{ name: 'unit', run: PASS, junit: 'out/*.xml' }], {
      'out/a.xml': junit(testcase('adds')),
    });
    const { code, error, data } = await repo.verify();
    expect([code, data.tests.passed]).toEqual([1, 0]);
    expect(error).toContain('from an earlier run');
  });
});

describe('without gates', () => {
  test('it proposes some from package.json, and runs none', async () => {
    const scripts = { build: 'x', dev: 'x', test: 'x', 'test:e2e': 'x', 'test:unit': 'vitest --watch', lint: 'x' };
    const folder = project({ 'package.json': { scripts }, 'pnpm-lock.yaml': '', 'a.webmcp.yaml': '' });
    const { code, errorCode, error, data } = await folder.json(['verify']);
    expect([code, errorCode]).toEqual([2, 'no_gates']);
    expect(data.proposedGates).toEqual([
      { name: 'lint', run: 'pnpm run lint', static: true },
      { name: 'test', run: 'pnpm run test' },
      { name: 'test:e2e', run: 'pnpm run test:e2e' },
      { name: 'build', run: 'pnpm run build', static: true },
      { name: 'webmcp', run: 'webmcp-proof test' },
    ]);
    expect(error).toContain('gates:\n    - name: lint');
    expect(existsSync(folder.path('evidence'))).toBe(false);
  });

  test('two gates of one name are refused in their line', async () => {
    const config = 'gates:\n  - { name: a, run: x }\n  - { name: a, run: y }\n';
    const { code, error } = await project({ 'webmcp-proof.config.yaml': config }).json(['verify']);
    expect(code).toBe(2);
    expect(error).toContain('webmcp-proof.config.yaml:3:7: Two gates are named "a"');
  });
});

test('a checkout of another owner is exit 3 with the fix, and no evidence without a commit', async () => {
  const { verify, path } = repository([{ name: 'tests', run: PASS }]);
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1', GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const { code, error } = await verify([], { env });
  expect(code).toBe(3);
  expect(error).toMatch(/another user owns it.*git config --global --add safe.directory \//);
  expect(existsSync(path('evidence/latest/verification.json'))).toBe(false);
});

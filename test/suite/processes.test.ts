// What a run starts must end with it, however it ends.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runProblem } from '../../src/model/run-verdict.ts';
import { openRun } from '../../src/report/views.ts';
import { isListening } from '../../src/runtime/ports.ts';
import { deferred } from '../../src/util/async.ts';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';
import { repeated } from './support.ts';

const SERVER = `
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
let asked = 0;
writeFileSync('port', process.env.PORT);
createServer((_, response) => response.writeHead(asked++ < 2 ? 503 : 200, { 'content-type': 'text/html' }).end(process.env.PAGE))
  .listen(process.env.PORT, '127.0.0.1');`;
const PAGE = html(
  `tool('ok', () => 1); tool('hang', ({ tell }) => new Promise(() => fetch(tell, { mode: 'no-cors' })))`,
);
const server = (more = {}) => ({
  command: 'node server.mjs',
  url: 'http://127.0.0.1:${PORT}/',
  env: { PAGE },
  ...more,
});
const ok = repeated(1, '{ call: ok }');

function withServer(servers, tests = ok) {
  const folder = project({
    'server.mjs': SERVER,
    'webmcp-proof.config.json': { servers },
    'a.webmcp.yaml': `tests:\n${tests}`,
  });
  return { ...folder, serverRuns: () => isListening(`http://127.0.0.1:${folder.read('port')}/`) };
}

describe('servers', () => {
  test('are started on a free port, awaited and stopped', async () => {
    const { json, serverRuns } = withServer(server());
    expect(await json(['test'])).toMatchObject({ code: 0 });
    expect(await serverRuns()).toBe(false);
  });

  test('a port in use is reported, and its owner goes on; with reuse it is the site', async () => {
    const owner = await site({ '/': PAGE });
    const env = { PORT: String(owner.port) };
    expect(await withServer(server()).json(['test'], { env })).toMatchObject({
      code: 3,
      errorCode: 'port_in_use',
      error: expect.stringContaining('Set PORT to another port'),
      data: { tests: [{ status: 'error' }] },
    });
    expect(await withServer(server({ reuse: true })).json(['test'], { env })).toMatchObject({ code: 0 });
    expect((await fetch(owner.url)).status).toBe(200);
  });

  test('one that writes into the project does not keep --watch running', async () => {
    const { start, write } = withServer(server());
    const { printed } = start(['test', '--watch']);
    await printed(/Changed: port.*Waiting for changes/s);
    write('app.js', '');
    const output = await printed(/Changed: app.js.*Waiting for changes/s);
    expect(output.match(/^Changed: .*/gm)).toEqual(['Changed: port', 'Changed: app.js']);
  });

  test.each([
    [{ command: 'node -e "console.error(\'No database\'); process.exit(7)"' }, /exited with 7.*No database/s],
    [{ command: 'node -e "setInterval(() => {}, 1000)"', timeout: 300 }, /did not answer at .* after 300 ms/],
  ])('one that does not start ends the run, and the one before it: %j', async (broken, message) => {
    const { json, serverRuns } = withServer([server(), server(broken)]);
    expect(await json(['test'])).toMatchObject({
      code: 3,
      errorCode: 'server_not_ready',
      error: expect.stringMatching(message),
    });
    expect(await serverRuns()).toBe(false);
  });
});

describe.skipIf(process.platform === 'win32')('in the middle of the second of three tests', () => {
  async function midRun() {
    const reached = deferred();
    const { url } = await site({ '/': () => [reached.resolve()] });
    const folder = withServer(
      server(),
      ok + repeated(1, `{ call: hang, input: { tell: "${url}" }, timeout: 100000 }`) + ok,
    );
    const temp = folder.path('temp');
    mkdirSync(temp);
    const started = folder.start(['--json', 'test'], { env: { TMPDIR: temp } });
    await Promise.race([reached.promise, started.done.then(({ stdout }) => expect.fail(stdout))]);
    // The profile's path tells this run's browser from every other on the machine.
    const browsers = () =>
      execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
        .split('\n')
        .filter((line) => line.includes(`--user-data-dir=${temp}`) && !line.includes('--type='))
        .map((line) => Number.parseInt(line, 10));
    expect(browsers()).not.toEqual([]);
    const outcomes = async () => {
      const { code, stdout } = await started.done;
      return [
        code,
        ...JSON.parse(stdout).data.tests.map(({ status, failure }) => `${status} ${failure?.code ?? ''}`.trim()),
      ];
    };
    return { ...folder, ...started, browsers, outcomes, leftInTemp: () => readdirSync(temp) };
  }

  test('Ctrl-C keeps the results so far, and leaves no browser, server or profile', async () => {
    const { child, outcomes, browsers, serverRuns, leftInTemp } = await midRun();
    child.kill('SIGINT');
    expect(await outcomes()).toEqual([130, 'passed', 'error not_run', 'error not_run']);
    expect([browsers(), await serverRuns(), leftInTemp()]).toEqual([[], false, []]);
  });

  test('a killed browser makes that test an error, and the rest run', async () => {
    const { outcomes, browsers, leftInTemp } = await midRun();
    for (const pid of browsers()) process.kill(pid, 'SIGKILL');
    expect(await outcomes()).toEqual([3, 'passed', expect.stringMatching(/^error (browser|page)_crashed$/), 'passed']);
    expect(leftInTemp()).toEqual([]);
  });

  test('when our own process is killed, nothing stays, and the run file opens and does not pass', async () => {
    const { child, browsers, serverRuns, path } = await midRun();
    child.kill('SIGKILL');
    await expect.poll(async () => [browsers(), await serverRuns()], { timeout: 60_000 }).toEqual([[], false]);
    const run = await openRun(path(`.webmcp-proof/runs/${readdirSync(path('.webmcp-proof/runs'))[0]}`));
    expect(run.results).toMatchObject([{ status: 'passed' }]);
    expect(runProblem(run).code).toBe('run_incomplete');
  });
});

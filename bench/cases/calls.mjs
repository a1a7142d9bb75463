// One-shot, in a session, and in a batch. agent-browser is fetched from npm; its native binary is timed, not its launcher.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runProgram } from '../../scripts/support/run.mjs';
import { callLines, servePage } from '../support/page.mjs';

const PEER = 'agent-browser@0.41.2';
const INVOKE = ['invoke', 'add', '--params', '{"a":1,"b":2}', '--json'];

async function installPeer(dir, installEnv) {
  const npm = process.env.npm_execpath ? [process.execPath, process.env.npm_execpath] : ['npm'];
  await runProgram(npm[0], [...npm.slice(1), 'install', '--prefix', dir, '--ignore-scripts', '--force', PEER], {
    env: installEnv,
  });
  const ending = process.platform === 'win32' ? '.exe' : '';
  const binary = join(
    dir,
    'node_modules/agent-browser/bin',
    `agent-browser-${process.platform}-${process.arch}${ending}`,
  );
  chmodSync(binary, 0o755);
  const env = {
    AGENT_BROWSER_EXECUTABLE_PATH: process.env.WEBMCP_PROOF_BROWSER,
    AGENT_BROWSER_SOCKET_DIR: dir,
    ...(process.getuid?.() === 0 && { AGENT_BROWSER_ARGS: '--no-sandbox' }),
  };
  return (...args) => runProgram(binary, ['--session', 'bench', ...args], { env, cwd: dir });
}

function assertSum({ stdout }) {
  if (JSON.parse(stdout).data.output.sum !== 3) throw new Error(`The sum is wrong: ${stdout}`);
}

async function againstPeer({ compare, cli }, peer, url) {
  await compare({
    name: 'One-shot `invoke`, cold',
    ours: async () => assertSum(await cli(INVOKE.toSpliced(1, 0, url))),
    peer: {
      name: "agent-browser's open, invoke, close",
      async run() {
        await peer('open', url);
        assertSum(await peer('webmcp', ...INVOKE));
        await peer('close');
      },
    },
    atMost: 1,
    rounds: 11,
  });
  await Promise.all([cli(['open', url]), peer('open', url)]);
  await compare({
    name: '`invoke` in an open session, whole process',
    ours: async () => assertSum(await cli(INVOKE)),
    peer: { name: "agent-browser's invoke", run: async () => assertSum(await peer('webmcp', ...INVOKE)) },
    atMost: 0.4,
    rounds: 21,
  }).finally(() => Promise.all([cli(['close']), peer('close')]));
}

export default async function (tools) {
  const { compare, cli, tempDir, installEnv, notMeasured } = tools;
  const { url, stop } = await servePage();
  const peer = await installPeer(tempDir(), installEnv).catch(() => undefined);
  if (peer) await againstPeer(tools, peer, url);
  else notMeasured('`invoke`', `${PEER} could not be installed`);

  const bare = fileURLToPath(new URL('../support/bare-cdp.mjs', import.meta.url));
  await compare({
    name: '1,000 calls through `batch`',
    ours: () => cli(['batch', url], { input: callLines(1_000) }),
    peer: { name: 'a bare CDP connection', run: () => runProgram(process.execPath, [bare, url, '1000', tempDir()]) },
    atMost: 3,
  });
  stop();
}

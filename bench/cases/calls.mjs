// One-shot, in a session, and in a batch.
import { fileURLToPath } from 'node:url';
import { runProgram } from '../../scripts/support/run.mjs';
import { AGENT_BROWSER, installAgentBrowser } from '../support/agent-browser.mjs';
import { callLines, servePage } from '../support/page.mjs';

const INVOKE = ['invoke', 'add', '--params', '{"a":1,"b":2}', '--json'];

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
  const peer = await installAgentBrowser(tempDir(), installEnv).catch(() => undefined);
  if (peer) await againstPeer(tools, peer, url);
  else notMeasured('`invoke`', `${AGENT_BROWSER} could not be installed`);

  const bare = fileURLToPath(new URL('../support/bare-cdp.mjs', import.meta.url));
  await compare({
    name: '1,000 calls through `batch`',
    ours: () => cli(['batch', url], { input: callLines(1_000) }),
    peer: { name: 'a bare CDP connection', run: () => runProgram(process.execPath, [bare, url, '1000', tempDir()]) },
    atMost: 3,
  });
  stop();
}

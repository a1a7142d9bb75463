// One-shot, in a session, and in a batch.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runProgram } from '../../scripts/support/run.mjs';
import { AGENT_BROWSER, installAgentBrowser } from '../support/agent-browser.mjs';
import { callLines, servePage } from '../support/page.mjs';

const INVOKE = ['invoke', 'add', '--params', '{"a":1,"b":2}', '--json'];
const support = (file) => fileURLToPath(new URL(`../support/${file}`, import.meta.url));

function assertSum({ stdout }) {
  if (JSON.parse(stdout).data.output.sum !== 3) throw new Error(`The sum is wrong: ${stdout}`);
}

/** The peer is installed once, however many runs there are. */
let installed;

async function cold({ compare, cli }, peer, url) {
  const run = async () => {
    await peer('open', url);
    assertSum(await peer('webmcp', ...INVOKE));
    await peer('close');
  };
  const ours = async () => assertSum(await cli(INVOKE.toSpliced(1, 0, url)));
  const name = 'One-shot `invoke`, cold';
  const rows = [{ name, ours, peer: { name: "agent-browser's open, invoke, close", run }, atMost: 0.6 }];
  await compare({ table: 'peers', rounds: 11, rows });
}

async function inSession({ compare, cli, tempDir }, peer, url) {
  const empty = join(tempDir(), 'empty.cjs');
  writeFileSync(empty, '');
  const ours = async () => assertSum(await cli(INVOKE));
  const node = { name: 'a bare start of Node', run: () => runProgram(process.execPath, [empty]) };
  const floor = async () => assertSum(await runProgram(process.execPath, [support('bare-session.mjs')]));
  const rows = [
    { name: '`invoke` in an open session, whole process', ours, peer: node, atMost: 1.5 },
    { name: 'Floor: a ten-line module that sends the same call', ours: floor, peer: node },
  ];
  if (peer) {
    const run = async () => assertSum(await peer('webmcp', ...INVOKE));
    rows.push({
      name: '`invoke` in an open session, against its peer',
      ours,
      peer: { name: "agent-browser's invoke", run },
    });
  }
  try {
    await Promise.all([cli(['open', url]), peer?.('open', url)]);
    await compare({ table: 'peers', rounds: 21, rows });
  } finally {
    await Promise.all([cli(['close']), peer?.('close')]);
  }
}

async function batch({ compare, cli, tempDir }, url) {
  const run = () => runProgram(process.execPath, [support('bare-calls.mjs'), url, '1000', tempDir()]);
  const ours = () => cli(['batch', url], { input: callLines(1_000) });
  const rows = [{ name: '1,000 calls through `batch`', ours, peer: { name: 'a bare CDP connection', run }, atMost: 3 }];
  await compare({ table: 'peers', rounds: 3, rows });
}

export default async function (tools) {
  installed ??= installAgentBrowser(tools.tempDir(), tools.installEnv).catch(() => undefined);
  const peer = await installed;
  const { url, stop } = await servePage();
  try {
    if (peer) await cold(tools, peer, url);
    else tools.notMeasured('peers', 'One-shot `invoke`, cold', `${AGENT_BROWSER} could not be installed`);
    await inSession(tools, peer, url);
    await batch(tools, url);
  } finally {
    stop();
  }
}

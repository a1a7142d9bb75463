// Installs agent-browser from npm into a folder, and runs its native binary rather than its launcher.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../../scripts/support/run.mjs';

export const AGENT_BROWSER = 'agent-browser@0.41.2';
/** Without a comma, which agent-browser would take for a separator. */
export const LOOPBACK_ONLY = '--host-resolver-rules=MAP * 127.0.0.1';

export async function installAgentBrowser(dir, installEnv) {
  const npm = process.env.npm_execpath ? [process.execPath, process.env.npm_execpath] : ['npm'];
  await runProgram(
    npm[0],
    [...npm.slice(1), 'install', '--prefix', dir, '--ignore-scripts', '--force', AGENT_BROWSER],
    {
      env: installEnv,
    },
  );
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
    AGENT_BROWSER_ARGS: [LOOPBACK_ONLY, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])].join(','),
  };
  return (...args) => runProgram(binary, ['--session', 'bench', ...args], { env, cwd: dir });
}

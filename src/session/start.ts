import { spawn } from 'node:child_process';
import { environmentError } from '../util/errors.ts';
import { packageFile } from '../util/package.ts';
import { findSession, type SessionChannel } from './client.ts';
import { asError, type SerializedError } from './protocol.ts';

/** The session of that name, started if it is not open. */
export async function startSession(name: string, idleMs: number): Promise<SessionChannel> {
  const running = await findSession(name);
  if (running) return running;
  const child = spawn(process.execPath, [packageFile('dist/session-server.js'), name, String(idleMs)], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    windowsHide: true,
  });
  const { problem } = await new Promise<{ problem?: SerializedError }>((resolve) => {
    child.once('message', resolve);
    for (const failure of ['exit', 'error']) child.once(failure, () => resolve({}));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if (problem) throw asError(problem);
  const channel = await findSession(name);
  if (channel) return channel;
  throw environmentError('session_lost', `The session "${name}" did not start. Run webmcp-proof doctor.`);
}

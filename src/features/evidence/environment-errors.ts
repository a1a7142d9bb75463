// Other tools have no exit code for "could not run". Their error messages are a hint, which is verified where
// possible, so that a failing test that merely quotes them stays a failure.
import { existsSync } from 'node:fs';
import { isListening } from '../../runtime/ports.ts';

const PORT_IN_USE = [
  /listen EADDRINUSE: address already in use \S*:(\d{1,5})\b/,
  /:(\d{1,5})\S* is already used, make sure that nothing is running/,
  /Error: Port (\d{1,5}) is already in use/,
];

async function portInUse(output: string): Promise<string | undefined> {
  const port = PORT_IN_USE.map((sign) => sign.exec(output)?.[1]).find(Boolean);
  if (!port || Number(port) > 65535) return undefined;
  // The gate's own processes are gone by now, so whatever still listens is someone else's.
  for (const host of ['127.0.0.1', '[::1]']) {
    if (await isListening(`http://${host}:${port}/`)) return `Port ${port} is in use. Free it, or use another.`;
  }
  return undefined;
}

function noBrowser(output: string): string | undefined {
  const [, path] = /browserType\.launch\w*: Executable doesn't exist at (.+)/.exec(output) ?? [];
  return path && !existsSync(path.trim()) ? `There is no browser at ${path.trim()}.` : undefined;
}

/** What kept a gate from running, judged by the end of its output. */
export async function findEnvironmentError(output: string): Promise<string | undefined> {
  const timedOut = /^Error: Timed out waiting \d+ms from config\.webServer/m.test(output);
  return (await portInUse(output)) ?? noBrowser(output) ?? (timedOut ? 'Its server never got ready.' : undefined);
}

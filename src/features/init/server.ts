// The config's `servers` entry, from the scripts in package.json.
import { join } from 'node:path';
import { pathExists } from '../../util/files.ts';
import type { JsonObject } from '../../util/json.ts';
import { packageOf } from './package.ts';

/** These ignore the variable PORT, and listen on `localhost` alone unless they are given a host. */
const TAKES_FLAGS = /(^|[\s&;])(vite(?! build)|astro (dev|preview)|ng serve)\b[^&;|]*$/;
const BUILD_TIMEOUT_MS = 300_000;

/** Runs in the page. A development server injects its client. */
export const IS_DEV_SERVER = `[...document.scripts].some(({ src }) =>
  /@vite\\/client|webpack-dev-server|react-refresh|hmr-client|\\/_next\\/static\\/(development|chunks\\/(webpack|main-app)\\.js)/.test(src))`;

/** It uses the server that is running at `url`, and starts one there if none is. Undefined without a fitting script. */
export function serverOf(dir: string, url: string, isDevServer: boolean): JsonObject | undefined {
  const { scripts, manager } = packageOf(dir);
  const name = (isDevServer ? ['dev', 'start', 'serve'] : ['start', 'preview', 'serve', 'dev']).find(
    (each) => scripts[each],
  );
  const { hostname, port, protocol, origin } = new URL(url);
  if (!port || protocol !== 'http:') return undefined;
  const place = { url: `${origin}/`, reuse: true };
  // This is what `npm start` runs where there is no script.
  if (!name) return pathExists(join(dir, 'server.js')) ? { command: 'node server.js', ...place } : undefined;
  const flags = TAKES_FLAGS.test(String(scripts[name]))
    ? `${manager === 'npm' ? ' --' : ''} --host ${hostname} --port \${PORT}`
    : '';
  const builds = Boolean(scripts.build) && !isDevServer && name !== 'dev';
  const command = `${builds ? `${manager} run build && ` : ''}${manager} run ${name}${flags}`;
  return { command, ...place, ...(builds && { timeout: BUILD_TIMEOUT_MS }) };
}

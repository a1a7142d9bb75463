// The config's `servers` entry, from the scripts in package.json.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathExists } from '../../util/files.ts';
import { isObject, type JsonObject, tryParseJson } from '../../util/json.ts';
import { packageManagerOf } from '../../util/package-manager.ts';

/** These ignore the variable PORT, and listen on `localhost` alone unless they are given a host. */
const TAKES_FLAGS = /(^|[\s&;])(vite(?! build)|astro (dev|preview)|ng serve)\b[^&;|]*$/;
const BUILD_TIMEOUT_MS = 300_000;

/** Runs in the page. A development server injects its client. */
export const IS_DEV_SERVER = `[...document.scripts].some(({ src }) =>
  /@vite\\/client|webpack-dev-server|react-refresh|hmr-client|\\/_next\\/static\\/(development|chunks\\/(webpack|main-app)\\.js)/.test(src))`;

export function scriptsOf(dir: string): Record<string, string> {
  const file = join(dir, 'package.json');
  const manifest = pathExists(file) ? tryParseJson(readFileSync(file, 'utf8').trimStart()) : undefined;
  const scripts = isObject(manifest) && isObject(manifest.scripts) ? manifest.scripts : {};
  return Object.fromEntries(
    Object.entries(scripts).flatMap(([name, line]) => (typeof line === 'string' ? [[name, line]] : [])),
  );
}

/** It uses the server that is running at `url`, and starts one there if none is. Undefined without a fitting script. */
export function serverOf(dir: string, url: string, isDevServer: boolean): JsonObject | undefined {
  const scripts = scriptsOf(dir);
  const name = (isDevServer ? ['dev', 'start', 'serve'] : ['start', 'preview', 'serve', 'dev']).find(
    (each) => scripts[each],
  );
  const { hostname, port, protocol, origin } = new URL(url);
  if (!name || !port || protocol !== 'http:') return undefined;
  const manager = packageManagerOf(dir);
  const flags = TAKES_FLAGS.test(scripts[name] ?? '')
    ? `${manager === 'npm' ? ' --' : ''} --host ${hostname} --port \${PORT}`
    : '';
  const builds = Boolean(scripts.build) && !isDevServer && name !== 'dev';
  const command = `${builds ? `${manager} run build && ` : ''}${manager} run ${name}${flags}`;
  return { command, url: `${origin}/`, reuse: true, ...(builds && { timeout: BUILD_TIMEOUT_MS }) };
}

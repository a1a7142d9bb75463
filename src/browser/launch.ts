import type { BrowserInfo } from '../model/records.ts';
import { ignore, TIMED_OUT, within } from '../util/async.ts';
import { environmentError, type ProofError } from '../util/errors.ts';
import { indent, truncate } from '../util/text.ts';
import { Connection } from './cdp/connection.ts';
import { socketTransport } from './cdp/transport.ts';
import { findBrowser } from './process/find.ts';
import { type BrowserProcess, spawnBrowser } from './process/spawn.ts';
import type { Browser, BrowserOptions } from './types.ts';

const LAUNCH_MS = 60_000;

function launchError(executable: string, said: string): ProofError {
  const hints: [RegExp, string][] = [
    [/X server|\$DISPLAY|ozone/i, 'There is no display: leave out --headed, or run it under xvfb-run.'],
    [/sandbox/i, 'Its sandbox cannot work here. For pages that you trust, add --browser-arg=--no-sandbox.'],
    [/shared librar/, 'A system library is missing: install the browser through your package manager.'],
  ];
  const hint = hints.find(([sign]) => sign.test(said))?.[1] ?? 'Check that it is Chromium or Chrome, and that it runs.';
  const last = said.trim().split('\n').slice(-3).join('\n');
  return environmentError(
    'browser_launch_failed',
    `The browser ${executable} did not start. ${hint}${last && `\n${indent(truncate(last, 600))}`}`,
  );
}

export function infoOf(
  product: string,
  { cdp, webmcp, legacyApi }: BrowserOptions,
  executablePath?: string,
): BrowserInfo {
  const [name = product, version = ''] = product.split('/');
  return {
    name: name === 'HeadlessChrome' ? 'Chrome headless shell' : name,
    version,
    webmcp: cdp ? 'attached' : webmcp === false ? 'default' : 'flag',
    executablePath,
    ...(legacyApi && { legacyApi }),
  };
}

/** Launches a browser with a clean profile, or attaches to the one at `options.cdp`. */
export async function launchBrowser(options: BrowserOptions): Promise<Browser> {
  const executable = options.cdp ? undefined : findBrowser(options.executablePath, options.headed ?? false);
  const child: BrowserProcess | undefined = executable ? spawnBrowser(executable, options) : undefined;
  const connection = new Connection(child?.transport ?? (await socketTransport(options.cdp as string)));
  const answer = within(LAUNCH_MS, connection.root.attempt('Browser.getVersion'));
  // The rest of our code, and Ajv, load while the browser starts.
  const { Chromium } = await import('./chromium.ts');
  import('../schema/validate.ts').catch(ignore);
  const version = await answer;
  if (version && version !== TIMED_OUT) {
    return new Chromium(connection, infoOf(version.product, options, executable), options.args ?? [], child);
  }
  const said = (await child?.lastWords()) ?? '';
  connection.close();
  await child?.stop();
  if (executable) throw launchError(executable, said);
  throw environmentError('browser_unreachable', `${options.cdp} does not answer as a browser. Check --cdp.`);
}

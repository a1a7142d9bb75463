import type { BrowserInfo } from '../model/records.ts';
import { ignore, TIMED_OUT, within } from '../util/async.ts';
import { environmentError, type ProofError } from '../util/errors.ts';
import { indent, truncate } from '../util/text.ts';
import { Connection } from './cdp/connection.ts';
import { socketTransport } from './cdp/transport.ts';
import type { Chromium } from './chromium.ts';
import { findBrowsers } from './process/find.ts';
import { spawnBrowser } from './process/spawn.ts';
import type { Browser, BrowserOptions } from './types.ts';
import { warn } from './warn.ts';

const LAUNCH_MS = 60_000;
/** Only to choose among several browsers. What a browser can do is asked of the browser itself. */
const OLDEST_WITH_WEBMCP = 150;
const PRODUCT_NAMES: Record<string, string> = { HeadlessChrome: 'Chrome headless shell', Edg: 'Microsoft Edge' };

const LAUNCH_HINTS: [RegExp, string][] = [
  [/X server|\$DISPLAY/, 'There is no display: leave out --headed, or run it under xvfb-run.'],
  [
    /No usable sandbox|SUID sandbox|new namespace/,
    'Its sandbox cannot work here. For pages that you trust, add --browser-arg=--no-sandbox.',
  ],
  [/shared librar/, 'A system library is missing: install the browser through your package manager.'],
];

interface LaunchFailure {
  executable: string;
  hint: string;
  /** The lines of its stderr that name the cause, or else the last ones. */
  excerpt: string;
}

function launchFailure(executable: string, stderr: string): LaunchFailure {
  const lines = stderr.trim().split('\n');
  const [cause, hint = 'Check that it is Chromium, Chrome or Edge, and that it runs.'] =
    LAUNCH_HINTS.find(([pattern]) => pattern.test(stderr)) ?? [];
  const excerpt = lines.find((line) => cause?.test(line)) ?? lines.slice(-3).join('\n');
  return { executable, hint, excerpt: truncate(excerpt, 600) };
}

function launchError(failures: LaunchFailure[]): ProofError {
  const messages = failures.map(
    ({ executable, hint, excerpt }) =>
      `The browser ${executable} did not start. ${hint}${excerpt && `\n${indent(excerpt)}`}`,
  );
  return environmentError('browser_launch_failed', messages.join('\n'));
}

export function infoOf(
  product: string,
  { cdp, webmcp, legacyApi }: BrowserOptions,
  executablePath?: string,
): BrowserInfo {
  const [name = product, version = ''] = product.split('/');
  return {
    name: PRODUCT_NAMES[name] ?? name,
    version,
    webmcp: cdp ? 'attached' : webmcp === false ? 'default' : 'flag',
    executablePath,
    ...(legacyApi && { legacyApi }),
  };
}

/** The product's name and version, or undefined if no browser answers. */
async function handshake(connection: Connection): Promise<string | undefined> {
  const answer = within(LAUNCH_MS, connection.root.attempt('Browser.getVersion'));
  // The rest of our code, and Ajv, load while the browser starts.
  await import('./chromium.ts');
  import('../schema/validate.ts').catch(ignore);
  const version = await answer;
  return version === TIMED_OUT ? undefined : version?.product;
}

async function attach(endpoint: string, options: BrowserOptions): Promise<Browser> {
  const connection = new Connection(await socketTransport(endpoint));
  const product = await handshake(connection);
  const { Chromium } = await import('./chromium.ts');
  if (product) return new Chromium(connection, infoOf(product, options), options);
  connection.close();
  throw environmentError('browser_unreachable', `${endpoint} does not answer as a browser. Check --cdp.`);
}

async function launch(executable: string, options: BrowserOptions): Promise<Chromium | LaunchFailure> {
  const child = spawnBrowser(executable, options);
  const connection = new Connection(child.transport);
  const product = await handshake(connection);
  const { Chromium } = await import('./chromium.ts');
  if (product) return new Chromium(connection, infoOf(product, options, executable), options, child);
  const stderr = await child.stderr();
  connection.close();
  await child.stop();
  return launchFailure(executable, stderr);
}

/** The first of the executables that starts and is new enough. If all that start are too old, the first of those. */
export async function launchFirst(executables: string[], options: BrowserOptions): Promise<Browser> {
  const failures: LaunchFailure[] = [];
  const outdated: string[] = [];
  const skipped: string[] = [];
  for (const executable of executables) {
    const launched = await launch(executable, options);
    if ('hint' in launched) {
      failures.push(launched);
      skipped.push(`${executable} did not start`);
    } else if (executables.length > 1 && Number.parseInt(launched.info.version, 10) < OLDEST_WITH_WEBMCP) {
      await launched.close();
      outdated.push(executable);
      skipped.push(`${executable} is too old (${launched.info.version})`);
    } else {
      if (skipped.length) warn(launched.info, `Using ${executable}, since ${skipped.join(' and ')}.`);
      return launched;
    }
  }
  if (outdated.length) return launchFirst(outdated.slice(0, 1), options);
  throw launchError(failures);
}

/** Launches a browser with a clean profile, or attaches to the one at `options.cdp`. */
export async function launchBrowser(options: BrowserOptions): Promise<Browser> {
  if (options.cdp) return attach(options.cdp, options);
  return launchFirst(findBrowsers(options.executablePath, options.headed ?? false), options);
}

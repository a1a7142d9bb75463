import { type Command, InvalidArgumentError } from 'commander';
import type { Shard } from '../model/run.ts';
import type { Overrides } from '../runtime/settings.ts';

export interface GlobalFlags {
  json?: boolean;
  session?: string;
  executablePath?: string;
  browserArg?: string[];
  cdp?: string;
  headed?: boolean;
  webmcp: boolean;
  legacyApi?: boolean;
  storageState?: string;
  header?: string[];
  allowWrites?: boolean;
  timeout?: number;
  config?: string;
  failOnSkip?: boolean;
}

/** A parser for a flag that takes a whole number. */
export function wholeNumber(least: number, most = 2 ** 31 - 1): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least}${most < 2 ** 31 - 1 ? ` to ${most}` : ''}.`);
  };
}

/** A parser for a flag that takes a decimal number. */
export function numberUpTo(most: number): (text: string) => number {
  return (text) => {
    if (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number from 0 to ${most}, like 0.8.`);
  };
}

/** Both names are accepted wherever either is; the value arrives as `workers`. */
export const WORKERS_FLAG = '--concurrency, --workers <n>';

/** A parser for a flag that may be given several times. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export const MAP_FLAG = ['--map-origin <old=new>', 'take one origin for another; repeatable', repeatable] as const;

export function shard(text: string): Shard {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= total) return { index, total };
  throw new InvalidArgumentError('Write it as I/N with I from 1 to N, like 2/4.');
}

function sessionName(text: string): string {
  if (/^\w[\w.-]{0,63}$/.test(text)) return text;
  throw new InvalidArgumentError('Use up to 64 letters, digits, dots, dashes and underscores.');
}

function header(text: string, earlier?: string[]): string[] {
  if (/^[^:]+:/.test(text)) return repeatable(text, earlier);
  throw new InvalidArgumentError("Write it as 'NAME: VALUE'.");
}

export function addGlobalFlags(program: Command): void {
  program
    .option('--json', 'print one JSON document on stdout')
    .option('--session <name>', 'the kept-open browser to use (default: "default")', sessionName)
    .option('--config <file>', 'the config (default: webmcp-proof.config.*)')
    .option('--timeout <ms>', 'deadline of one call or one wait', wholeNumber(1))
    .option('--storage-state <file>', "log-in state, in Playwright's format")
    .option('--header <name: value>', "a header for the site's own origin; repeatable", header)
    .option('--allow-writes', 'let drills and evals write to a host other than loopback')
    .option('--fail-on-skip', 'exit 1 if anything was skipped')
    .option('--legacy-api', 'forward the removed navigator.modelContext to the native API')
    .option('--executable-path <file>', 'the browser to launch')
    .option('--browser-arg <arg>', 'an extra launch argument; repeatable', repeatable)
    .option('--cdp <url>', 'attach to a running browser')
    .option('--headed', 'show the window')
    .option('--no-webmcp', 'launch without the WebMCP flag');
}

export function overridesOf(flags: GlobalFlags): Overrides {
  const headers = (flags.header ?? []).map((line) => {
    const colon = line.indexOf(':');
    return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
  });
  return {
    config: flags.config,
    executablePath: flags.executablePath,
    browserArgs: flags.browserArg,
    cdp: flags.cdp,
    headed: flags.headed,
    webmcp: flags.webmcp ? undefined : false,
    legacyApi: flags.legacyApi,
    storageState: flags.storageState,
    headers: Object.fromEntries(headers),
    allowWrites: flags.allowWrites,
    timeoutMs: flags.timeout,
  };
}

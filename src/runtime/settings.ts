import { validateHeaderName, validateHeaderValue } from 'node:http';
import { resolve } from 'node:path';
import type { BrowserOptions } from '../browser/types.ts';
import { loadProject, type Project } from '../config/project/load.ts';
import { Redactor } from '../semantics/redact.ts';
import { usageError } from '../util/errors.ts';

/** Flags or library options; each overrides the environment and the config. */
export interface Overrides {
  config?: string;
  /** The base URL. */
  url?: string;
  executablePath?: string;
  browserArgs?: string[];
  cdp?: string;
  headed?: boolean;
  webmcp?: boolean;
  legacyApi?: boolean;
  storageState?: string;
  headers?: Record<string, string>;
  allowWrites?: boolean;
  /** Calls and suites follow `allowWrites` too, as drills and evals do. For callers that a model drives. */
  guardWrites?: boolean;
  timeoutMs?: number;
}

export interface Settings {
  project: Project;
  url?: string;
  browser: BrowserOptions;
  /** Absolute paths; worker N takes entry N. */
  storageStates: string[];
  /** Whether the config's `login` steps apply; `--storage-state` replaces them. */
  logsIn: boolean;
  headers: Record<string, string>;
  allowWrites: boolean;
  guardWrites?: boolean;
  /** Absent unless someone set it, since calls and waits have different defaults. */
  timeoutMs?: number;
  redactor: Redactor;
}

function mergeHeaders({ config }: Project, given: Record<string, string>, redactor: Redactor): Record<string, string> {
  const headers: Record<string, string> = {};
  if (config.basicAuth) {
    const { username, password } = config.basicAuth;
    headers.authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
    redactor.addSecret(password);
  }
  for (const [name, value] of [...Object.entries(config.headers ?? {}), ...Object.entries(given)]) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw usageError(
        'invalid_header',
        `"${name}" cannot be sent as a header. A name has no spaces, and a value is one line of Latin-1 text.`,
      );
    }
    headers[name.toLowerCase()] = value;
  }
  for (const [name, value] of Object.entries(headers)) {
    if (!/^(accept|content-|user-agent$)/.test(name)) redactor.addSecret(value);
  }
  return headers;
}

export function readProject(configFile?: string): Promise<Project> {
  return loadProject(configFile, async () => (await import('./steps/kinds.ts')).steps);
}

export async function loadSettings(overrides: Overrides, redactor = new Redactor()): Promise<Settings> {
  const project = await readProject(overrides.config);
  const { config, dir } = project;
  const { WEBMCP_PROOF_BROWSER, WEBMCP_PROOF_BROWSER_ARGS = '' } = process.env;
  const configured = config.browser?.executablePath;
  redactor.addListed(config.redact ?? []);
  return {
    project,
    url: overrides.url,
    browser: {
      executablePath:
        overrides.executablePath ??
        (WEBMCP_PROOF_BROWSER || (configured && /[\\/]/.test(configured) ? resolve(dir, configured) : configured)),
      args: [
        ...(config.browser?.args ?? []),
        ...WEBMCP_PROOF_BROWSER_ARGS.split('\n').flatMap((line) => line.trim() || []),
        ...(overrides.browserArgs ?? []),
      ],
      cdp: overrides.cdp ?? config.browser?.cdp,
      headed: overrides.headed ?? config.browser?.headed,
      webmcp: overrides.webmcp ?? config.browser?.webmcp,
      legacyApi: overrides.legacyApi ?? config.legacyApi,
    },
    storageStates: overrides.storageState
      ? [resolve(overrides.storageState)]
      : (config.storageState ?? []).map((file) => resolve(dir, file)),
    logsIn: Boolean(config.login) && !overrides.storageState,
    headers: mergeHeaders(project, overrides.headers ?? {}, redactor),
    allowWrites: overrides.allowWrites ?? false,
    guardWrites: overrides.guardWrites,
    timeoutMs: overrides.timeoutMs ?? config.timeout,
    redactor,
  };
}

// Options, written back as the flags of a command that runs something again.
import type { Overrides } from './settings.ts';

export const flagName = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** `{ allTools: true, tool: ['a', 'b'] }` is `--all-tools --tool a --tool b`. */
export function flagWords(options: object): string[] {
  return Object.entries(options).flatMap(([key, values]) =>
    [values ?? []].flat().flatMap((value: unknown) => {
      if (typeof value === 'boolean') return value ? [flagName(key)] : [];
      const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
      return text.startsWith('-') ? [`${flagName(key)}=${text}`] : [flagName(key), text];
    }),
  );
}

/** The flags that any command needs to meet the same site in the same way. Secrets in them are redacted on storing. */
export function siteFlags(overrides: Overrides): string[] {
  const { config, storageState, headers = {}, timeoutMs, cdp, executablePath, browserArgs } = overrides;
  return flagWords({
    config,
    storageState,
    header: Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    timeout: timeoutMs,
    cdp,
    executablePath,
    browserArg: browserArgs,
    allowWrites: overrides.allowWrites,
    legacyApi: overrides.legacyApi,
    noWebmcp: overrides.webmcp === false,
  });
}

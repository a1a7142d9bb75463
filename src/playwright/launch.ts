import type { LaunchOptions } from '@playwright/test';
import { mergeList } from '../browser/process/arguments.ts';
import { findBrowser } from '../browser/process/find.ts';
import type { BrowserOptions } from '../browser/types.ts';

const FLAG = '--enable-blink-features';

/**
 * What to change in the user's launch options. The Blink flag leaves `--enable-features` alone, of which only the
 * last would count. Our own choice of browser holds only where Playwright's config makes none.
 */
export function launchChanges(theirs: LaunchOptions, ours: BrowserOptions, channel: string | undefined): LaunchOptions {
  const args = [...(ours.args ?? []), ...(theirs.args ?? [])];
  const named = !theirs.executablePath && !channel && ours.executablePath;
  return {
    args: [
      ...args.filter((arg) => !arg.startsWith(`${FLAG}=`)),
      ...mergeList(FLAG, ours.webmcp === false ? [] : ['WebMCP'], args),
    ],
    ...(named && { executablePath: findBrowser(named, false) }),
  };
}

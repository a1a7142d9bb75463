import type { LaunchOptions } from '@playwright/test';
import { mergeList } from '../browser/process/arguments.ts';
import { findBrowsers } from '../browser/process/find.ts';
import type { BrowserOptions } from '../browser/types.ts';

const ENABLE = '--enable-features';

/**
 * Turns RenderDocument off, with which a navigating tool now and then loses its answer or its last request.
 * `--disable-features` would do the same, but replace Playwright's long list, which differs in every version.
 */
const NO_RENDER_DOCUMENT = 'RenderDocument:level/crashed-frame';

/** What to change in the user's launch options. Our choice of browser applies only if Playwright's config has none. */
export function launchOverrides(theirs: LaunchOptions, ours: BrowserOptions): LaunchOptions {
  const args = [...(ours.args ?? []), ...(theirs.args ?? [])];
  const features = [
    // Playwright's `page.webmcp` throws unless it finds the name in this very flag.
    ...(ours.webmcp === false ? [] : ['WebMCP']),
    NO_RENDER_DOCUMENT,
    // Ours replaces Playwright's flag, which turns this on for screenshots.
    ...(process.env.PLAYWRIGHT_LEGACY_SCREENSHOT ? [] : ['CDPScreenshotNewSurface']),
  ];
  const named = !theirs.executablePath && !theirs.channel && ours.executablePath;
  return {
    args: [...args.filter((arg) => !arg.startsWith(`${ENABLE}=`)), ...mergeList(ENABLE, features, args)],
    ...(named && { executablePath: findBrowsers(named, false)[0] }),
  };
}

import type { BrowserType, LaunchOptions } from '@playwright/test';
import { mergeList } from '../browser/process/arguments.ts';
import { findBrowser } from '../browser/process/find.ts';
import type { BrowserOptions } from '../browser/types.ts';
import { messageOf } from '../util/errors.ts';

const BLINK = '--enable-blink-features';
const DISABLE = '--disable-features';

/**
 * Playwright's own `--disable-features`, which ours would replace. It has no way to ask for its arguments, but names
 * them when a launch fails, as one of Node.js does at once. Undefined if that does not tell.
 */
async function defaultDisabled(chromium: BrowserType, theirs: LaunchOptions): Promise<string[] | undefined> {
  if (process.env.SELENIUM_REMOTE_URL) return undefined;
  const said = await chromium
    .launch({ executablePath: process.execPath, ignoreDefaultArgs: theirs.ignoreDefaultArgs })
    .then((browser) => browser.close().then(() => ''), messageOf);
  const [line] = /<launching> .*/.exec(said) ?? [];
  return line?.split(' ').filter((arg) => arg.startsWith(`${DISABLE}=`));
}

/**
 * What to change in the user's launch options. The Blink flag leaves `--enable-features` alone, of which only the
 * last would count. Our own choice of browser holds only where Playwright's config makes none.
 */
export async function launchChanges(
  chromium: BrowserType,
  theirs: LaunchOptions,
  ours: BrowserOptions,
): Promise<LaunchOptions> {
  const args = [...(ours.args ?? []), ...(theirs.args ?? [])];
  const given = args.findLast((arg) => arg.startsWith(`${DISABLE}=`));
  const disabled = given ? [given] : await defaultDisabled(chromium, theirs);
  const named = !theirs.executablePath && !theirs.channel && ours.executablePath;
  return {
    args: [
      ...args.filter((arg) => !arg.startsWith(`${BLINK}=`)),
      ...mergeList(BLINK, ours.webmcp === false ? [] : ['WebMCP'], args),
      // With RenderDocument, a tool that navigates now and then loses its answer or its last request.
      ...(disabled ? mergeList(DISABLE, ['RenderDocument'], disabled) : []),
    ],
    ...(named && { executablePath: findBrowser(named, false) }),
  };
}

import { withHarness } from '../runtime/harness.ts';
import { loadSettings } from '../runtime/settings.ts';
import { checkError, interruptedError, personError } from '../util/errors.ts';
import { writeFileAtomic } from '../util/files.ts';
import { oneLine, plural } from '../util/text.ts';
import type { CommonOptions, Outcome } from './operation.ts';

export interface LoginOptions extends CommonOptions {
  output: string;
  /** Called once the window is open. Resolves when the person has logged in, or to the reason why they cannot. */
  confirm(): Promise<string | undefined>;
}

/** Opens a window in which a person logs in, and saves its storage state. */
export async function saveLogin(url: string | undefined, options: LoginOptions): Promise<Outcome> {
  const { output, signal, style } = options;
  const settings = await loadSettings({ ...options, headed: true }, options.redactor);
  const state = await withHarness(settings, signal, async (harness) => {
    const page = await harness.openPage(await harness.resolveUrl(url), { storageState: null, rejectStatus: 'none' });
    const closed = page.events.until(() => !page.alive, Number.POSITIVE_INFINITY).then(() => 'The window was closed.');
    const reason = await Promise.race([options.confirm(), closed]);
    if (signal?.aborted) throw interruptedError();
    if (reason) throw personError('login_unfinished', `${reason} Nothing was saved; run it again in a terminal.`);
    return page.storageState({ indexedDB: true });
  });
  const { cookies, origins } = state;
  if (!cookies.length && !origins.length) {
    throw checkError('login_empty', 'The site has stored no cookie, localStorage or IndexedDB, so nothing was saved.');
  }
  writeFileAtomic(output, `${JSON.stringify({ formatVersion: 1, ...state }, null, 2)}\n`, 0o600);
  const areas = [origins[0]?.localStorage.length && 'localStorage', origins[0]?.indexedDB && 'IndexedDB'].filter(
    Boolean,
  );
  const saved = `Saved ${plural(cookies.length, 'cookie')}${areas.map((area) => ` and ${area}`).join('')} to ${oneLine(output)}.`;
  return {
    data: { file: output, cookies: cookies.length, origins: origins.length },
    text: style && `${style.green('✓')} ${saved} Whoever has this file is logged in: keep it out of git.`,
  };
}

import type { BrowserInfo } from '../model/records.ts';
import type { Harness } from '../runtime/harness.ts';
import type { Overrides, Settings } from '../runtime/settings.ts';
import { Redactor } from '../semantics/redact.ts';
import { type Style, styleFor } from '../util/style.ts';
import { printable } from '../util/text.ts';
import { type GlobalFlags, overridesOf } from './flags.ts';

/** What every command gets. */
export class Context {
  /** The arguments as typed. */
  readonly argv: string[];
  readonly flags: GlobalFlags;
  /** Aborts on Ctrl-C. A command then has a few seconds to keep its results and return. */
  readonly signal: AbortSignal;
  /** For stdout. */
  readonly style: Style = styleFor(process.stdout);
  readonly redactor: Redactor = new Redactor();
  /** The browser that `withHarness` has used. */
  browser: BrowserInfo | undefined;

  constructor(argv: string[], flags: GlobalFlags, signal: AbortSignal) {
    this.argv = argv;
    this.flags = flags;
    this.signal = signal;
  }

  /** A status line on stderr, made printable and redacted. */
  progress(line: string): void {
    process.stderr.write(`${printable(this.redactor.text(line))}\n`);
  }

  /** Flags, environment and config in one. */
  async settings(more: Overrides = {}): Promise<Settings> {
    const { loadSettings } = await import('../runtime/settings.ts');
    return loadSettings({ ...overridesOf(this.flags), ...more }, this.redactor);
  }

  async withHarness<T>(settings: Settings, work: (harness: Harness) => Promise<T>): Promise<T> {
    return (await import('../runtime/harness.ts')).withHarness(settings, this.signal, (harness) =>
      work(harness).finally(() => {
        this.browser = harness.browserInfo;
      }),
    );
  }
}

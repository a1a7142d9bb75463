import type { BrowserInfo } from '../model/records.ts';
import { oneLine } from '../util/text.ts';

/** Reports once that the browser is not set up as asked: on stderr, and in every result that names the browser. */
export function warn(info: BrowserInfo, message: string): void {
  if (info.warnings?.includes(message)) return;
  info.warnings = [...(info.warnings ?? []), message];
  process.stderr.write(`Warning: ${oneLine(message)}\n`);
}

import type { BrowserInfo } from '../../model/records.ts';
import type { Session } from '../cdp/connection.ts';
import type { BrowserProcess } from '../process/spawn.ts';

/** The browser context that a tab lives in. */
export interface Host {
  root: Session;
  contextId: string;
  info: BrowserInfo;
  /** The extra launch arguments. */
  args: string[];
  /** Set if we launched the browser. */
  process?: BrowserProcess;
}

/** Something in a tab's context that runs code. A `frame` is one in another process; others share their parent's. */
export interface Target {
  id: string;
  kind: 'page' | 'frame' | 'popup' | 'worker' | 'shared-worker' | 'service-worker';
  session: Session;
  /** The page itself or one of its frames: the only places whose tools an agent sees. */
  inPage: boolean;
}

export function hasDocuments({ kind }: Target): boolean {
  return kind === 'page' || kind === 'frame' || kind === 'popup';
}

import type { Browser, BrowserOptions } from './types.ts';

export async function launchBrowser(_options: BrowserOptions): Promise<Browser> {
  throw new Error('The browser layer has not landed yet.');
}

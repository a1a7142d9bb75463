import { describe, onTestFinished } from 'vitest';
import { findBrowsers } from '../../src/browser/process/find.ts';
import { sharedHarness } from './harness.ts';

/** The headless shell and the full browser, or whichever one this machine has. With neither, this throws. */
export function browserBinaries() {
  const found = [false, true].flatMap((headed) => {
    try {
      return findBrowsers(undefined, headed)[0];
    } catch (error) {
      if (!headed) throw error;
      return [];
    }
  });
  const binaries = [...new Set(found)];
  if (process.env.CI && binaries.length < 2) throw new Error('CI tests both chromium and chromium-headless-shell.');
  return binaries;
}

/** Declares the same tests for each binary. `open` gives a page that is closed after its test. */
export function onEachBrowser(declare) {
  describe.each(browserBinaries())('%s', (executablePath) => {
    const harness = sharedHarness({ executablePath });
    const blank = async (url, options = {}) => {
      const page = await (await harness()).newPage(url, options);
      onTestFinished(() => page.close());
      return page;
    };
    const open = async (url, options = {}) => {
      const page = await blank(url, options);
      await page.goto(url);
      return page;
    };
    declare({ open, blank, harness, executablePath });
  });
}

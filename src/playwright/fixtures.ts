import type {
  Fixtures,
  Page,
  PlaywrightTestArgs,
  PlaywrightTestOptions,
  PlaywrightWorkerArgs,
  PlaywrightWorkerOptions,
} from '@playwright/test';
import { loadSettings, type Settings } from '../runtime/settings.ts';
import { ignore } from '../util/async.ts';
import { Fixture } from './fixture.ts';
import { launchOverrides } from './launch.ts';
import { RunRecorder } from './run-recorder.ts';
import type { WebMcp } from './types.ts';
import { type WatchedPage, watchPage } from './watch.ts';

interface TestFixtures {
  webmcp: WebMcp;
  _webmcpWatch(page: Page): Promise<WatchedPage>;
}
interface WorkerFixtures {
  _webmcpSettings: Settings;
  _webmcpRecorder: RunRecorder;
}

export const fixtures: Fixtures<
  TestFixtures,
  WorkerFixtures,
  PlaywrightTestArgs & PlaywrightTestOptions,
  PlaywrightWorkerArgs & PlaywrightWorkerOptions
> = {
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  _webmcpSettings: [async ({}, use) => use(await loadSettings({})), { scope: 'worker', box: true }],

  _webmcpRecorder: [
    async ({ _webmcpSettings }, use) => {
      const recorder = new RunRecorder(_webmcpSettings);
      await use(recorder);
      recorder.write();
    },
    { scope: 'worker', box: true },
  ],

  // A wrapper around `launchOptions` would be replaced by any test.use({ launchOptions }). This fixture is no option,
  // and Playwright sets it up before it reads them.
  playwright: async ({ playwright, browserName, channel, launchOptions, _webmcpSettings }, use) => {
    if (browserName === 'chromium') {
      const theirs = { ...launchOptions, channel };
      Object.assign(launchOptions, launchOverrides(theirs, _webmcpSettings.browser));
    }
    await use(playwright);
  },

  _webmcpWatch: [
    async (
      {
        baseURL,
        storageState,
        extraHTTPHeaders,
        httpCredentials,
        ignoreHTTPSErrors,
        launchOptions: { args = [] },
        connectOptions,
        _webmcpSettings: settings,
      },
      use,
    ) => {
      const theirs = { baseURL, storageState, extraHTTPHeaders, httpCredentials, ignoreHTTPSErrors };
      const webmcp = connectOptions ? 'attached' : settings.browser.webmcp === false ? 'default' : 'flag';
      const watches = new Map<Page, Promise<WatchedPage>>();
      await use((page) => {
        const watch = watches.get(page) ?? watchPage({ page, ownsContext: false, webmcp, args }, theirs, settings);
        watches.set(page, watch);
        return watch;
      });
      const watched = await Promise.all([...watches.values()].map((watch) => watch.catch(ignore)));
      try {
        for (const watch of watched) await watch?.beforeClose?.();
      } finally {
        for (const watch of watched) await watch?.page.close();
      }
    },
    { box: true },
  ],

  // A hook or a fixture may open the site before `webmcp` is asked for. A failure here fails only a test that uses it.
  page: async ({ page, _webmcpWatch }, use) => {
    await _webmcpWatch(page).catch(ignore);
    await use(page);
  },

  webmcp: async ({ page, _webmcpWatch, _webmcpRecorder }, use, testInfo) => {
    const fixture = new Fixture(await _webmcpWatch(page), testInfo);
    await use(fixture.api());
    // The user's own fixtures may still need the page in their teardown.
    fixture.watch.beforeClose = () => fixture.judgeLateWrites().finally(() => _webmcpRecorder.add(fixture));
    await fixture.finish();
  },
};

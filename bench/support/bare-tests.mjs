// What Chromium must do for a suite on 2 workers: isolate, load, call, and report frames, requests and errors.
// Arguments: URL, count, isolation, profile folder.
import { launch } from './cdp-pipe.mjs';

const [url, count, isolation, profile] = process.argv.slice(2);
// As the product launches it: with RenderDocument, a navigation costs twice as much.
const browser = launch(profile, ['--disable-features=RenderDocument', '--window-size=1280,800']);
let next = 0;

async function worker() {
  let browserContextId;
  let tab;
  while (next < Number(count)) {
    const order = next++;
    browserContextId ??= (await browser.send('Target.createBrowserContext')).browserContextId;
    tab ??= await browser.newTab(browserContextId, ['Page', 'Network', 'Runtime']);
    await tab.open(url);
    if ((await tab.call('get_delivery_window', { order })).order !== order) throw new Error('The answer is wrong.');
    if (isolation === 'storage') {
      await tab.send('Page.navigate', { url: 'about:blank' });
      await tab.send('Storage.clearDataForOrigin', { origin: new URL(url).origin, storageTypes: 'all' });
    } else {
      await browser.send('Target.disposeBrowserContext', { browserContextId });
      browserContextId = tab = undefined;
    }
  }
}
await Promise.all([worker(), worker()]);
await browser.close();

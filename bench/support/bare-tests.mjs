// What Chromium must do for a suite on 2 workers: isolate, load, call, and report frames, requests and errors.
// Arguments: URL, count, isolation, profile folder, and how often to run the page's intervals before it is closed.
import { launch } from './cdp-pipe.mjs';

const [url, count, isolation, profile, turns] = process.argv.slice(2);
// As the product launches it: with RenderDocument, a navigation costs twice as much.
const browser = launch(profile, ['--disable-features=RenderDocument', '--window-size=1280,800']);
let next = 0;

const KEEP_INTERVALS = `window.intervals = [];
window.setInterval = new Proxy(setInterval, { apply: (set, _, args) => (intervals.push(args[0]), set(...args)) });`;

/** The least that finds a late write: the page's intervals run early, and what they send is answered here. */
async function drain(tab) {
  let blocked = 0;
  tab.on('Fetch.requestPaused', ({ requestId }) => {
    blocked++;
    tab.send('Fetch.fulfillRequest', { requestId, responseCode: 200 });
  });
  await tab.send('Fetch.enable');
  const expression = `(async () => {
    for (let turn = 0; turn < ${turns}; turn++) for (const callback of intervals) await callback();
  })()`;
  await tab.send('Runtime.evaluate', { expression, awaitPromise: true });
  if (blocked < Number(turns)) throw new Error('The poll did not run.');
}

async function worker() {
  let browserContextId;
  let tab;
  while (next < Number(count)) {
    const order = next++;
    browserContextId ??= (await browser.send('Target.createBrowserContext')).browserContextId;
    tab ??= await browser.newTab(browserContextId, ['Page', 'Network', 'Runtime']);
    if (turns) await tab.send('Page.addScriptToEvaluateOnNewDocument', { source: KEEP_INTERVALS });
    await tab.open(url);
    if ((await tab.call('get_delivery_window', { order })).order !== order) throw new Error('The answer is wrong.');
    if (turns) await drain(tab);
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

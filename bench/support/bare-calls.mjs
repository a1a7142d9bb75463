// Calls a tool many times. Arguments: URL, count, profile folder.
import { launch } from './cdp-pipe.mjs';

const [url, count, profile] = process.argv.slice(2);
const browser = launch(profile);
const tab = await browser.newTab();
await tab.open(url);
for (let a = 0; a < Number(count); a++) {
  if ((await tab.call('add', { a, b: 1 })).sum !== a + 1) throw new Error('The sum is wrong.');
}
await browser.close();

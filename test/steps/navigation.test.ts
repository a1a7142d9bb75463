import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { html, site } from '../support/site.ts';

const PAGE = html(
  `sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1;
const loads = Number(sessionStorage.loads);
tool('loads', () => ({ loads }));
tool('refresh', () => { location.reload(); return { refreshing: true }; });
tool('refresh_soon', () => { setTimeout(() => location.reload(), 50); return { refreshing: true }; });`,
  `<button onclick="location.reload()">Refresh</button>
<select onchange="location.reload()"><option>S</option><option>M</option></select>
<form><input name="words"></form>`,
);
const STEPS = {
  'a call': { call: 'refresh' },
  'a timer of a call': { call: 'refresh_soon' },
  'a click': { click: 'button' },
  'a choice': { fill: 'select', value: 'M' },
  'a key': { press: 'Enter', on: 'input' },
};

test.each([0, 1_500])('a step waits for the page load that it starts, from a server that takes %i ms', async (ms) => {
  const served = await site({
    async '/'({ headers }, response) {
      // Only the second load is slow.
      if (headers.cookie) await setTimeout(ms);
      response.setHeader('set-cookie', 'visited=1');
      return PAGE;
    },
  });
  const tests = Object.entries(STEPS).map(([name, step]) => ({
    name,
    steps: [step, { call: 'loads', expect: { value: { loads: 2 } } }],
  }));
  const { data } = await project({ 'a.webmcp.json': { url: served.url, tests } }).json(['test', '--workers', '5']);
  expect(data.tests.flatMap(({ name, failure }) => (failure ? `${name}: ${failure.message}` : []))).toEqual([]);
  expect(data.tests).toHaveLength(5);
});

// The example's suite passes, and then catches a wrong answer from a call that succeeds.
export default async function demo({ say, cli, startExample }) {
  const site = await startExample({});
  try {
    say('The example site offers its tools through WebMCP. Its suite calls them in real Chromium.');
    await cli(['test', '--url', site.url], { expect: 0 });

    say('Now somebody changes the delivery time from three days to five. The tool still answers without an error.');
    await fetch(new URL('/api/demo', site.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ deliveryDays: 5 }),
    });
    await cli(['test', '--url', site.url, '--grep', 'delivery'], { expect: 1 });
  } finally {
    await site.stop();
  }
}

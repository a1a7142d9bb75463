// A saved booking, stopped by a higher price.
const INPUTS = ['--input', 'topic=security', '--input', 'month=april'];

const tokenIn = ({ stdout }) => /--confirm ([0-9a-f]+)/.exec(stdout)[1];

export default async function demo({ say, cli, startExample }) {
  const site = await startExample({});
  const run = ['routine', 'run', 'book-training.routine.yaml', '--url', site.url, ...INPUTS];
  const bookings = async () => (await fetch(new URL('/api/bookings/count', site.url))).json();
  try {
    say("Last month's booking was saved as a routine. It runs with a new topic, and stops before it writes.");
    const asked = await cli(run, { expect: 4 });

    say('The price goes up by 40 euros. Then the person agrees, to what they saw.');
    await fetch(new URL('/api/demo', site.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ priceIncrease: 40 }),
    });
    const askedAgain = await cli([...run, '--confirm', tokenIn(asked)], { expect: 4 });

    say(`The server holds ${await bookings()} bookings. Now the person agrees to the new price.`);
    await cli([...run, '--confirm', tokenIn(askedAgain)], { expect: 0 });
    say(`The server holds ${await bookings()} booking.`);
  } finally {
    await site.stop();
  }
}

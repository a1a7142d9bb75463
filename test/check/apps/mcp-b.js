// A booking page on the @mcp-b/global runtime. `window.fault` names the one mistake that it makes.
import '@mcp-b/global';

const { fault } = window;
const app = document.getElementById('app');
let booked = 0;
let controller;

function register() {
  controller?.abort();
  controller = new AbortController();
  const add = (tool) => document.modelContext.registerTool(tool, { signal: controller.signal }).catch(() => {});
  add({
    name: 'book_seat',
    description: 'Books the next free seat.',
    async execute() {
      // This runtime passes no signal on to execute(), so a tool that waits before its write cannot be canceled.
      const seat = fault === 'reads-first' ? await (await fetch('/seat')).json() : { id: 'any' };
      await fetch('/bookings', { method: 'POST', body: JSON.stringify(seat) });
      return { booked: seat.id };
    },
  });
  add({
    name: 'add_guest',
    description: 'Adds a guest to the party.',
    execute() {
      booked++;
      render();
      return { guests: booked };
    },
  });
}

function render() {
  app.textContent = `Guests: ${booked}`;
  if (fault === 'each-render') setTimeout(register);
}

render();
if (fault !== 'each-render') register();

import { signIn } from './api.js';
import { book, booking } from './booking.js';
import { registerTools } from './tools.js';
import { choose, select, showMatches, showUnknown } from './view.js';

/** @typedef {SubmitEvent & { agentInvoked?: boolean, respondWith(answer: Promise<unknown>): void }} ToolSubmitEvent */

const account = select('account');
account?.addEventListener('change', () => signIn(account.value).then(() => location.reload()));

for (const name of ['topic', 'month']) {
  select(name)?.addEventListener('change', () =>
    showMatches({ topic: select('topic')?.value, month: select('month')?.value }),
  );
}

for (const button of document.querySelectorAll('[data-choose]')) {
  button.addEventListener('click', () => {
    choose(button.getAttribute('data-choose') ?? '');
    document.getElementById('confirm')?.focus();
  });
}

const training = select('training');
if (training) {
  choose(training.value);
  training.addEventListener('change', () => choose(training.value));
  training.form?.addEventListener('submit', (submitted) => {
    const event = /** @type {ToolSubmitEvent} */ (submitted);
    event.preventDefault();
    const expectedPrice = Number(training.selectedOptions[0]?.dataset.price);
    const answer = book({ trainingId: training.value, expectedPrice });
    if (event.agentInvoked) event.respondWith(answer);
    // The person has now been told to look for themselves, so their next press is a new wish.
    answer.then(({ status, next, requestId }) => {
      if (status === 'unknown' && next === 'choose_again') booking.forget(requestId);
    });
  });
}

// A booking whose answer never came is offered again, and nothing is sent until somebody asks.
const [open] = booking.open();
if (open) showUnknown(String(open.note));

registerTools();

import { signIn } from './api.js';
import { book, booking } from './booking.js';
import { registerTools } from './tools.js';
import { choose, clearNote, select, showMatches, showUnknown } from './view.js';

/** @typedef {SubmitEvent & { agentInvoked?: boolean, respondWith(answer: Promise<unknown>): void }} ToolSubmitEvent */

const account = select('account');
account?.addEventListener('change', () => signIn(account.value).then(() => location.reload()));

for (const name of ['topic', 'month']) {
  select(name)?.addEventListener('change', () =>
    showMatches({ topic: select('topic')?.value, month: select('month')?.value }),
  );
}

/** The note under the form is always about the training in it. @type {(trainingId: string) => void} */
function pick(trainingId) {
  choose(trainingId);
  if (booking.open().some(({ note }) => note === trainingId)) showUnknown(trainingId);
  else clearNote();
}

/** @type {MouseEvent | undefined} */
let lastChoice;
for (const button of document.querySelectorAll('[data-choose]')) {
  button.addEventListener('click', (event) => {
    lastChoice = /** @type {MouseEvent} */ (event);
    pick(button.getAttribute('data-choose') ?? '');
    // Not the Confirm button, which a second Enter would press.
    document.getElementById('reserve')?.focus();
  });
}

// On a narrow screen, Choose scrolls the form under the finger. The second half of a double tap confirms nothing.
document.getElementById('confirm')?.addEventListener('click', (event) => {
  if (!lastChoice || !event.detail) return;
  const near = Math.hypot(event.clientX - lastChoice.clientX, event.clientY - lastChoice.clientY) < 40;
  if (near && (event.detail > 1 || event.timeStamp - lastChoice.timeStamp < 700)) event.preventDefault();
});

const training = select('training');
if (training) {
  choose(training.value);
  training.addEventListener('change', () => pick(training.value));
  training.form?.addEventListener('submit', (submitted) => {
    const event = /** @type {ToolSubmitEvent} */ (submitted);
    event.preventDefault();
    const expectedPrice = Number(training.selectedOptions[0]?.dataset.price);
    const answer = book({ trainingId: training.value, expectedPrice });
    if (event.agentInvoked) event.respondWith(answer);
    // The person has now been told to look for themselves, so their next press is a new booking.
    answer.then(({ status, next, requestId }) => {
      if (status === 'unknown' && next === 'choose_again') booking.forget(requestId);
    });
  });
}

// A booking whose answer never came is offered again, and nothing is sent until somebody asks.
const [open] = booking.open();
if (open) showUnknown(String(open.note));

registerTools();

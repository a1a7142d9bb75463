// What the person sees. The tools use it too, so that the page shows what an agent is doing.

/** @type {(id: string) => HTMLSelectElement | null} */
export const select = (id) => document.querySelector(`select#${id}`);

/** @type {(id: string, text: string) => void} */
function setText(id, text) {
  document.getElementById(id)?.replaceChildren(text);
}

/** @type {(tone: string, ...content: (string | Node)[]) => void} */
function say(tone, ...content) {
  const outcome = document.getElementById('outcome');
  outcome?.setAttribute('data-status', tone);
  outcome?.replaceChildren(...content);
}

/** @type {(filters: { topic?: string, month?: string }) => void} */
export function showMatches({ topic = '', month = '' }) {
  for (const [name, value] of Object.entries({ topic, month })) Object.assign(select(name) ?? {}, { value });
  /** @type {HTMLElement[]} */
  const cards = Array.from(document.querySelectorAll('[data-training]'));
  for (const card of cards) {
    card.hidden = !['', card.dataset.topic].includes(topic) || !['', card.dataset.month].includes(month);
  }
  document.getElementById('none')?.toggleAttribute(
    'hidden',
    cards.some((card) => !card.hidden),
  );
}

/** @type {(trainingId: string) => void} */
export function choose(trainingId) {
  const training = select('training');
  if (!training) return;
  training.value = trainingId;
  const { date = '–', price } = training.selectedOptions[0]?.dataset ?? {};
  setText('date', date);
  setText('price', price ? `€${price}` : '–');
  for (const card of document.querySelectorAll('[data-training]')) {
    card.classList.toggle('chosen', card.getAttribute('data-training') === trainingId);
  }
}

/** @type {(trainingId: string, price: unknown) => void} */
function showPrice(trainingId, price) {
  const id = CSS.escape(trainingId);
  document.querySelector(`#training [value="${id}"]`)?.setAttribute('data-price', String(price));
  document.querySelector(`[data-training="${id}"] strong`)?.replaceChildren(`€${price}`);
  choose(trainingId);
}

/** @type {() => void} */
export function clearNote() {
  say('');
}

/** @type {(trainingId: string) => void} */
export function showWaiting(trainingId) {
  choose(trainingId);
  say('sending', 'Booking…');
}

/** @type {(trainingId: string) => void} */
export function showUnknown(trainingId) {
  choose(trainingId);
  const where = select('training') ? 'Press Confirm booking' : 'Open Trainings and press Confirm booking';
  say('unknown', `We do not know yet whether your seat is booked. ${where} to find out: it will not book twice.`);
}

/** @type {(trainingId: string, answer: import('./booking.js').Answer) => void} */
export function showAnswer(trainingId, answer) {
  if (answer.status === 'completed') {
    // An empty form makes the second half of a double click harmless.
    choose('');
    const link = Object.assign(document.createElement('a'), { id: 'booking-id', href: '/bookings' });
    link.textContent = String(answer.bookingId);
    say(
      'completed',
      `${answer.createdNow ? 'Booked' : 'Already booked'}: ${answer.title}. Your booking is `,
      link,
      '.',
    );
  } else if (answer.status === 'rejected') {
    choose(trainingId);
    if (answer.reason === 'price_changed') showPrice(trainingId, answer.price);
    say('rejected', `Not booked. ${answer.message ?? answer.advice}`);
  } else if (answer.status === 'unknown' && answer.reason === 'account_changed') {
    choose(trainingId);
    say(
      'unknown',
      'We do not know yet whether your seat is booked, and another account has signed in. Switch back to find out.',
    );
  } else if (answer.next === 'choose_again') {
    choose(trainingId);
    say('unknown', 'An earlier attempt is too old to look up. See My bookings before you book this again.');
  } else {
    showUnknown(trainingId);
  }
}

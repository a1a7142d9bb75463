import { ACCOUNTS } from './accounts.mjs';
import { TERMS } from './catalog.mjs';
import { html } from './html.mjs';

/** @typedef {{ account: import('./accounts.mjs').Account, switches: import('./demo.mjs').Switches }} Visit */
/** @typedef {import('./html.mjs').Markup} Markup */
/** @typedef {import('./shop.mjs').Offer} Offer */

const DATE = new Intl.DateTimeFormat('en-GB', { dateStyle: 'long', timeZone: 'UTC' });
/** @type {(date: string) => string} */
const longDate = (date) => DATE.format(new Date(date));
/** @type {(word: string) => string} */
const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @type {(visit: Visit, page: { title: string, main: Markup, status?: number }) => Response} */
function layout({ account, switches }, { title, main, status = 200 }) {
  /** @type {(href: string, label: string) => Markup} */
  const link = (href, label) => html`<a href="${href}" ${label === title && html`aria-current="page"`}>${label}</a>`;
  const page = html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Demo school</title>
  <script type="importmap">{ "imports": { "webmcp-proof/idempotency/page": "/assets/idempotency.js" } }</script>
  <link rel="icon" href="/assets/icon.svg">
  <link rel="stylesheet" href="/assets/style.css">
  ${['tools', 'api', 'booking', 'idempotency', 'view'].map((name) => html`<link rel="modulepreload" href="/assets/${name}.js">`)}
  <script type="module" src="/assets/main.js"></script>
</head>
<body data-account="${account.id}">
  ${!switches.protection && html`<p class="alarm">The protection is switched off: a retry books a second seat.</p>`}
  <header>
    <a class="brand" href="/trainings"><img src="/assets/icon.svg" alt="" width="28" height="28">Demo school</a>
    <nav>${link('/trainings', 'Trainings')}${link('/bookings', 'My bookings')}</nav>
    <label class="inline">Signed in as
      <select id="account" autocomplete="off">
        ${ACCOUNTS.map(({ id, name }) => html`<option value="${id}" ${id === account.id && 'selected'}>${name}</option>`)}
      </select>
    </label>
  </header>
  <main>${main}</main>
  <footer>The example site of webmcp-proof. Its trainings and accounts are made up, and nothing is charged.</footer>
</body>
</html>`;
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  return new Response(page.text, { status, headers });
}

/** @type {(offer: Offer) => Markup} */
const card = ({ id, topic, month, title, summary, date, price, seatsLeft }) => html`
  <li class="card" data-training="${id}" data-topic="${topic}" data-month="${month}">
    <p class="meta"><span class="tag">${capital(topic)}</span><time datetime="${date}">${longDate(date)}</time></p>
    <h2>${title}</h2>
    <p class="summary">${summary}</p>
    <p class="offer"><strong>€${price}</strong>
      ${
        seatsLeft > 0
          ? html`<button type="button" class="quiet" data-choose="${id}" aria-label="Choose ${title}">Choose</button>`
          : html`<span class="muted">Sold out</span>`
      }
    </p>
  </li>`;

/** @type {(name: 'topic' | 'month', offers: Offer[]) => Markup} */
const filter = (name, offers) => html`
  <label class="inline">${capital(name)}
    <select id="${name}" autocomplete="off">
      <option value="">Any</option>
      ${[...new Set(offers.map((offer) => offer[name]))].map((value) => html`<option value="${value}">${capital(value)}</option>`)}
    </select>
  </label>`;

/**
 * The form is a tool as it stands. Without `toolautosubmit`, an agent can fill it but only a person can send it.
 * @type {(offers: Offer[], chosen: string | null) => Markup}
 */
const reserveForm = (offers, chosen) => html`
  <form id="reserve" class="card" tabindex="-1" toolname="reserve_seat"
    tooldescription="Fills in the reservation form for one training and waits while the person reads the price and terms and presses Confirm. Nothing is booked before that. Use it when the person has not yet agreed to the price.">
    <h2>Reserve a seat</h2>
    <label for="training">Training</label>
    <select id="training" name="trainingId" required autocomplete="off"
      toolparamdescription="The id of a training, from search_trainings">
      <option value="">Choose a training</option>
      ${offers.map(
        ({ id, title, date, price }) =>
          html`<option value="${id}" data-date="${longDate(date)}" data-price="${price}" ${id === chosen && 'selected'}>${title}</option>`,
      )}
    </select>
    <dl>
      <dt>Date</dt><dd id="date">–</dd>
      <dt>Price</dt><dd id="price">–</dd>
    </dl>
    <p class="muted">${TERMS}</p>
    <button id="confirm">Confirm booking</button>
    <p id="outcome" role="status"></p>
  </form>`;

/** @type {(visit: Visit, offers: Offer[], chosen: string | null) => Response} */
export function trainingsPage(visit, offers, chosen) {
  const main = html`
    <h1>One day, one skill</h1>
    <p class="lead">Live online trainings for people who build the web. Your printed workbook arrives within
      <span id="delivery">${visit.switches.deliveryDays} working days</span>.</p>
    <div class="columns">
      <section aria-label="Trainings">
        <div class="filters">${filter('topic', offers)}${filter('month', offers)}</div>
        <ul id="trainings">${offers.map(card)}</ul>
        <p id="none" class="card muted" hidden>No training matches. Try another topic or month.</p>
      </section>
      ${reserveForm(offers, chosen)}
    </div>`;
  return layout(visit, { title: 'Trainings', main });
}

/** @type {(visit: Visit, bookings: import('./shop.mjs').Booking[]) => Response} */
export function bookingsPage(visit, bookings) {
  const rows = bookings.map(
    ({ bookingId, title, date, price }) =>
      html`<tr><td>${bookingId}</td><td>${title}</td><td>${longDate(date)}</td><td>€${price}</td></tr>`,
  );
  const table = html`
    <div class="card"><table id="bookings">
      <thead><tr><th>Booking</th><th>Training</th><th>Date</th><th>Price</th></tr></thead>
      <tbody>${rows}</tbody>
    </table></div>`;
  const main = html`
    <h1>My bookings</h1>
    <p class="lead">${visit.account.name} has ${rows.length || 'no'} ${rows.length === 1 ? 'booking' : 'bookings'}.
      <a href="/trainings">Find a training</a></p>
    <p id="outcome" role="status"></p>
    ${rows.length > 0 && table}`;
  return layout(visit, { title: 'My bookings', main });
}

/** @type {(visit: Visit) => Response} */
export function notFoundPage(visit) {
  const main = html`<h1>No such page</h1><p class="lead"><a href="/trainings">See the trainings</a></p>`;
  return layout(visit, { title: 'No such page', main, status: 404 });
}

import { Rejection } from 'webmcp-proof/idempotency';
import { TERMS, TRAININGS } from './catalog.mjs';

/** @typedef {import('./database.mjs').Queryable} Queryable */
/** @typedef {import('./demo.mjs').Switches} Switches */
/** @typedef {Omit<import('./catalog.mjs').Training, 'seats'> & { currency: string, terms: string, seatsLeft: number }} Offer */
/** @typedef {{ bookingId: string, trainingId: string, title: string, date: string, price: number, currency: string }} Booking */
/** @typedef {{ id: number, training_id: string, price: number }} BookingRow */

/**
 * Every training, with today's price and the seats that are left.
 * @param {Queryable} db
 * @param {Switches} switches
 * @returns {Promise<Offer[]>}
 */
export async function offers(db, { priceIncrease }) {
  const { rows } = await db.query('SELECT training_id, count(*)::int AS taken FROM bookings GROUP BY training_id');
  return TRAININGS.map(({ seats, ...training }) => ({
    ...training,
    price: training.price + priceIncrease,
    currency: 'EUR',
    terms: TERMS,
    seatsLeft: seats - Number(rows.find((row) => row.training_id === training.id)?.taken ?? 0),
  }));
}

/**
 * Newest first.
 * @param {Queryable} db
 * @param {string} account
 * @returns {Promise<Booking[]>}
 */
export async function bookingsOf(db, account) {
  /** @type {{ rows: BookingRow[] }} */
  const { rows } = await db.query('SELECT * FROM bookings WHERE account = $1 ORDER BY id DESC', [account]);
  return rows.map(toBooking);
}

/**
 * The site's one write. It knows nothing of keys or retries.
 * @param {Queryable} tx
 * @param {Switches} switches
 * @param {{ account: string, input: unknown }} call
 * @returns {Promise<Booking>}
 */
export async function book(tx, switches, { account, input }) {
  const { trainingId, expectedPrice } = /** @type {Record<string, unknown>} */ (input ?? {});
  // One booking of a training at a time, so that its last seat is sold once.
  await tx.query('SELECT pg_advisory_xact_lock($1)', [TRAININGS.findIndex(({ id }) => id === trainingId)]);
  const offer = (await offers(tx, switches)).find(({ id }) => id === trainingId);
  if (!offer) throw new Rejection('unknown_training', { message: 'There is no such training. Search for one first.' });
  const { id, title, price, seatsLeft } = offer;
  if (seatsLeft < 1) throw new Rejection('sold_out', { message: `${title} is sold out.` });
  if (expectedPrice !== undefined && expectedPrice !== price) {
    throw new Rejection('price_changed', { message: `${title} now costs €${price}.`, price });
  }
  const sql = 'INSERT INTO bookings (account, training_id, price) VALUES ($1, $2, $3) RETURNING *';
  const { rows } = await tx.query(sql, [account, id, price]);
  return toBooking(/** @type {BookingRow} */ (rows[0]));
}

/** @type {(row: BookingRow) => Booking} */
function toBooking({ id, training_id: trainingId, price }) {
  const { title = trainingId, date = '' } = TRAININGS.find((training) => training.id === trainingId) ?? {};
  return { bookingId: `B${id}`, trainingId, title, date, price, currency: 'EUR' };
}

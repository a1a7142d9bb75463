// How the site uses webmcp-proof/idempotency on the server.
import { randomUUID } from 'node:crypto';
import { createIdempotency } from 'webmcp-proof/idempotency';
import { accountOf } from './accounts.mjs';
import { book } from './shop.mjs';

/** @typedef {(request: Request) => Promise<Response>} Handler */

/** @type {(request: Request) => string | Response} */
function mayBook(request) {
  const account = accountOf(request);
  if (account.mayBook) return account.id;
  const message = `${account.name} may not book. Switch to another account.`;
  return Response.json({ reason: 'not_allowed', message }, { status: 403 });
}

/**
 * @param {import('./database.mjs').Database} db
 * @param {import('./demo.mjs').Switches} switches
 * @returns {Promise<{ create: Handler, status: Handler }>}
 */
export async function bookingRoutes(db, switches) {
  const idempotency = await createIdempotency({ db });
  setInterval(() => idempotency.prune().catch(console.error), 3_600_000).unref();

  const create = idempotency.handler({
    operation: 'book',
    authorize: mayBook,
    run: (tx, call) => book(tx, switches, call),
  });
  return {
    create: (request) => (switches.protection ? create(request) : ignoringKey(create, request)),
    status: idempotency.statusHandler({ authorize: (request) => accountOf(request).id }),
  };
}

/**
 * The protection switched off: every request counts as new, as on a server that never reads the key.
 * @param {Handler} create
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function ignoringKey(create, request) {
  const sent = request.headers.get('idempotency-key') ?? '';
  request.headers.set('idempotency-key', randomUUID());
  const response = await create(request);
  const answer = await response.json();
  if (answer.requestId) answer.requestId = sent.replace(/^"|"$|\\(.)/g, '$1');
  return Response.json(answer, { status: response.status });
}

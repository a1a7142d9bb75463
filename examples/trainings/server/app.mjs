import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { accountOf, switchAccount } from './accounts.mjs';
import { bookingRoutes } from './booking-routes.mjs';
import { setSwitches } from './demo.mjs';
import { bookingsPage, notFoundPage, trainingsPage } from './pages.mjs';
import { bookingsOf, offers } from './shop.mjs';

/** @typedef {(request: Request, query: URLSearchParams) => Response | Promise<Response>} Route */

/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

/** @returns {Promise<Record<string, Route>>} */
async function assetRoutes() {
  const folder = new URL('../public/', import.meta.url);
  const files = new Map((await readdir(folder)).map((name) => [name, new URL(name, folder)]));
  // The pages' import map leads the package name here, so that the site needs no bundler.
  files.set('idempotency.js', new URL(import.meta.resolve('webmcp-proof/idempotency/page')));
  /** @type {Record<string, Route>} */
  const routes = {};
  for (const [name, file] of files) {
    const content = await readFile(file, 'utf8');
    const headers = { 'content-type': `${TYPES[extname(name)] ?? 'text/plain'}; charset=utf-8` };
    routes[`GET /assets/${name}`] = () => new Response(content, { headers });
  }
  return routes;
}

/**
 * @param {import('./database.mjs').Database} db
 * @param {import('./demo.mjs').Switches} switches
 * @returns {Promise<(request: Request) => Promise<Response>>}
 */
export async function createApp(db, switches) {
  const bookings = await bookingRoutes(db, switches);
  /** @type {(request: Request) => import('./pages.mjs').Visit} */
  const visit = (request) => ({ account: accountOf(request), switches });
  /** @type {(request: Request) => ReturnType<typeof bookingsOf>} */
  const mine = (request) => bookingsOf(db, accountOf(request).id);
  /** @type {Route} */
  const home = async (request, query) =>
    trainingsPage(visit(request), await offers(db, switches), query.get('training'));

  /** @type {Record<string, Route>} */
  const routes = {
    ...(await assetRoutes()),
    'GET /': home,
    'GET /trainings': home,
    'GET /bookings': async (request) => bookingsPage(visit(request), await mine(request)),

    'GET /api/delivery': () => Response.json({ days: switches.deliveryDays, unit: 'working days' }),
    'GET /api/session': (request) => Response.json(accountOf(request)),
    'POST /api/session': switchAccount,
    'GET /api/trainings': async (_request, query) => {
      const items = (await offers(db, switches))
        .filter((offer) => [null, offer.topic].includes(query.get('topic')))
        .filter((offer) => [null, offer.month].includes(query.get('month')))
        .map(({ id, title, topic, month, date }) => ({ id, title, topic, month, date }));
      return Response.json({ items });
    },
    'GET /api/seat': async (_request, query) => {
      const offer = (await offers(db, switches)).find(({ id }) => id === query.get('trainingId'));
      if (!offer) return refusal(404, 'unknown_training', 'There is no such training. Search for one first.');
      const { id: trainingId, title, date, price, currency, terms, seatsLeft } = offer;
      return Response.json({ trainingId, title, date, price, currency, terms, seatsLeft, available: seatsLeft > 0 });
    },
    'GET /api/bookings': async (request) => {
      // The bookings of an account that has signed in since would look as if the page's own were gone.
      if (![null, accountOf(request).id].includes(request.headers.get('idempotency-account'))) {
        return refusal(403, 'account_changed', 'Another account has signed in. Reload the page.');
      }
      const items = await mine(request);
      return Response.json({ count: items.length, items });
    },
    'GET /api/bookings/count': async (request) => Response.json((await mine(request)).length),
    'POST /api/bookings': bookings.create,
    'GET /api/bookings/status': bookings.status,

    'GET /api/demo': () => Response.json(switches),
    'POST /api/demo': (request) => setSwitches(switches, request),
  };

  return async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    const route = routes[`${request.method === 'HEAD' ? 'GET' : request.method} ${pathname}`];
    if (!route) {
      return pathname.startsWith('/api/') ? refusal(404, 'not_found', 'No such route.') : notFoundPage(visit(request));
    }
    // Another site cannot send this type without asking first, which keeps its forms out.
    if (request.method === 'POST' && !request.headers.get('content-type')?.startsWith('application/json')) {
      return refusal(415, 'not_json', 'Send the header Content-Type: application/json.');
    }
    return route(request, searchParams);
  };
}

/** @type {(status: number, reason: string, message: string) => Response} */
function refusal(status, reason, message) {
  return Response.json({ reason, message }, { status });
}

/**
 * Reads from the site's API. What the server refuses comes back with `isError`, the way a tool says no.
 * @param {string} path
 * @param {Record<string, string | undefined>} [query]
 * @returns {Promise<Record<string, unknown>>}
 */
export async function read(path, query = {}) {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
  const response = await fetch(url, { headers: { 'idempotency-account': document.body.dataset.account ?? '' } });
  if (response.status >= 500) throw new Error(`The site answered ${response.status}. Try again in a moment.`);
  const body = await response.json();
  return response.ok ? body : { isError: true, ...body };
}

/** @type {(account: string) => Promise<Response>} */
export function signIn(account) {
  const headers = { 'content-type': 'application/json' };
  return fetch('/api/session', { method: 'POST', headers, body: JSON.stringify({ account }) });
}

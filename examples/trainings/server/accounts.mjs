// These stand in for a real log-in: anybody may become any of them.

/** @typedef {{ id: string, name: string, mayBook: boolean }} Account */

/** @type {[Account, ...Account[]]} */
export const ACCOUNTS = [
  { id: 'demo-a', name: 'Demo account A', mayBook: true },
  { id: 'demo-b', name: 'Demo account B', mayBook: true },
  { id: 'demo-viewer', name: 'Demo viewer', mayBook: false },
];

/** @type {(account: Account) => string} */
const cookieOf = ({ id }) => `demo_session=${id.replace('demo-', 'not-a-secret-')}`;

/**
 * A visitor without a session is the first account.
 * @param {Request} request
 * @returns {Account}
 */
export function accountOf(request) {
  const cookies = (request.headers.get('cookie') ?? '').split(/;\s*/);
  return ACCOUNTS.find((account) => cookies.includes(cookieOf(account))) ?? ACCOUNTS[0];
}

/**
 * @param {Request} request
 * @returns {Promise<Response>}
 */
export async function switchAccount(request) {
  const wanted = (await request.json().catch(() => null))?.account;
  const account = ACCOUNTS.find(({ id }) => id === wanted);
  if (!account) {
    const message = `"account" must be one of ${ACCOUNTS.map(({ id }) => id).join(', ')}.`;
    return Response.json({ reason: 'unknown_account', message }, { status: 400 });
  }
  return Response.json(account, { headers: { 'set-cookie': `${cookieOf(account)}; Path=/; HttpOnly; SameSite=Lax` } });
}

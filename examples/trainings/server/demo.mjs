// Switches that break the site on purpose. A real site has none.

/** @typedef {{ protection: boolean, priceIncrease: number, deliveryDays: number }} Switches */

/** @type {(value: unknown) => boolean} */
const isAmount = (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 100_000;
const AMOUNT = { valid: isAmount, expected: 'a whole number from 0 to 100000' };
const RULES = new Map([
  ['protection', { valid: (/** @type {unknown} */ value) => typeof value === 'boolean', expected: 'true or false' }],
  ['priceIncrease', AMOUNT],
  ['deliveryDays', AMOUNT],
]);

/**
 * @param {NodeJS.ProcessEnv} env
 * @returns {Switches}
 */
export function switchesFrom(env) {
  const protection = env.PROTECTION || 'on';
  if (!/^(on|off|true|false)$/.test(protection)) throw new Error(`PROTECTION must be on or off, not "${protection}".`);
  /** @type {(name: string, usual: number) => number} */
  const amount = (name, usual) => {
    const value = env[name] ? Number(env[name]) : usual;
    if (!isAmount(value)) throw new Error(`${name} must be ${AMOUNT.expected}, not "${env[name]}".`);
    return value;
  };
  return {
    protection: protection === 'on' || protection === 'true',
    priceIncrease: amount('PRICE_INCREASE', 0),
    deliveryDays: amount('DELIVERY_DAYS', 3),
  };
}

/**
 * Sets the switches that the JSON body names: all of them, or none if one is wrong.
 * @param {Switches} switches
 * @param {Request} request
 * @returns {Promise<Response>}
 */
export async function setSwitches(switches, request) {
  /** @type {(message: string) => Response} */
  const refuse = (message) => Response.json({ reason: 'invalid_switch', message }, { status: 400 });
  const wanted = await request.json().catch(() => null);
  if (typeof wanted !== 'object' || wanted === null) return refuse('Send a JSON object, like {"protection": false}.');
  for (const [name, value] of Object.entries(wanted)) {
    const rule = RULES.get(name);
    if (!rule) return refuse(`There is no switch "${name}". There are: ${[...RULES.keys()].join(', ')}.`);
    if (!rule.valid(value)) return refuse(`"${name}" must be ${rule.expected}.`);
  }
  return Response.json(Object.assign(switches, wanted));
}

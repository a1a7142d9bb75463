/**
 * JSON that is the same for equal values, whatever the order of their keys. Stored fingerprints are made from it,
 * so its output must never change.
 */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_name, child: unknown) => {
    if (typeof child !== 'object' || child === null || Array.isArray(child)) return child;
    // A Map, a Set or a FormData would become {}, and then all inputs would look alike.
    const kind = Object.prototype.toString.call(child).slice(8, -1);
    if (kind !== 'Object') throw new TypeError(`A ${kind} cannot be serialized as JSON. Use plain objects and arrays.`);
    return Object.fromEntries(Object.entries(child).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

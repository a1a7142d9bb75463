/** `Map.groupBy`, which Node.js 20 lacks. Groups keep the order of their first members. */
export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T, at: number) => Key): [Key, [T, ...T[]]][] {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const [at, item] of items.entries()) {
    const key = keyOf(item, at);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups];
}

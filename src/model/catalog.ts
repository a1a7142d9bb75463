import { groupBy } from '../util/group.ts';
import { stableJson } from '../util/json.ts';
import type { CatalogChange, Tool } from './records.ts';

/** Without what differs from one load to the next. */
function declaration({ frameId, backendNodeId, source, ...declared }: Tool): string {
  return stableJson(declared);
}

function same(before: Tool[], after: Tool[]): boolean {
  return (
    before.length === after.length &&
    before.every((tool, at) => tool === after[at] || declaration(tool) === declaration(after[at] as Tool))
  );
}

/** How a catalog differs for a caller, or undefined if it does not. Registering a tool again as it was is no change. */
export function catalogChange(before: readonly Tool[], after: readonly Tool[]): CatalogChange | undefined {
  if (before === after) return undefined;
  const nameOf = ({ name }: Tool): string => name;
  const [old, now] = [new Map(groupBy(before, nameOf)), new Map(groupBy(after, nameOf))];
  const added = [...now.keys()].filter((name) => !old.has(name));
  const removed = [...old.keys()].filter((name) => !now.has(name));
  const changed = [...now].flatMap(([name, tools]) => (same(old.get(name) ?? tools, tools) ? [] : [name]));
  return added.length + removed.length + changed.length ? { added, removed, changed } : undefined;
}

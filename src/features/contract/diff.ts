import type { Change } from '../../model/changes.ts';
import type { Contract, ContractTool } from '../../model/contract.ts';
import { mapOrigin, type OriginMap } from '../../runtime/origins.ts';
import { rankOf } from '../../schema/diff/changes.ts';
import { diffTool, toolChange } from '../../schema/diff/tool.ts';
import { groupBy } from '../../util/group.ts';
import { compareText, sameJson, stableJson } from '../../util/json.ts';

function byName(tools: ContractTool[]): Map<string, ContractTool[]> {
  return new Map(
    groupBy(
      tools.map(({ pages, ...tool }) => tool),
      ({ name }) => name,
    ),
  );
}

/** Frames may offer tools of one name. Equal ones are paired first, then those of one origin, then the rest. */
function diffSameName(name: string, old: ContractTool[], now: ContractTool[]): Change[] {
  const pairings: ((a: ContractTool, b: ContractTool) => boolean)[] = [
    sameJson,
    (a, b) => a.origin === b.origin,
    () => true,
  ];
  const [left, right] = [new Set(old), new Set(now)];
  const changes: Change[] = [];
  for (const isPair of pairings) {
    for (const tool of left) {
      const partner = [...right].find((other) => isPair(tool, other));
      if (!partner) continue;
      changes.push(...diffTool(tool, partner));
      left.delete(tool);
      right.delete(partner);
    }
  }
  const from = ({ origin }: ContractTool): string => (old.length > 1 || now.length > 1 ? ` from ${origin}` : '');
  for (const tool of left) changes.push(toolChange(name, 'tool_removed', `The tool${from(tool)} is gone.`));
  for (const tool of right) {
    changes.push(
      old.length
        ? toolChange(name, 'undecidable', `A second tool${from(tool)} has this name, so a call by name is ambiguous.`)
        : toolChange(name, 'tool_added', `The tool${from(tool)} is new.`),
    );
  }
  return changes;
}

function diffCatalogs(old: ContractTool[], now: ContractTool[]): Change[] {
  const [before, after] = [byName(old), byName(now)];
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].flatMap((name) => diffSameName(name, before.get(name) ?? [], after.get(name) ?? []));
}

/** The tool with the origins that its stored ones stand for today. */
export function withOrigins(tool: ContractTool, origins: OriginMap): ContractTool {
  const exposedTo = tool.exposedTo?.map((origin) => mapOrigin(origin, origins));
  return { ...tool, origin: mapOrigin(tool.origin, origins), ...(exposedTo && { exposedTo }) };
}

/** The changes from one contract to another, page by page, worst first. */
export function diffContracts(old: Contract, now: Contract, origins: OriginMap = new Map()): Change[] {
  const on = ({ tools }: Contract, page?: string): ContractTool[] =>
    tools
      .filter(({ pages }) => page === undefined || !pages || pages.includes(page))
      .map((tool) => withOrigins(tool, origins));
  const inOrder = (changes: Change[]): Change[] =>
    changes.sort((a, b) => rankOf(b) - rankOf(a) || compareText(a.tool, b.tool));
  if (old.pages.length < 2 && now.pages.length < 2) return inOrder(diffCatalogs(on(old), on(now)));

  const namesOf = ({ pages }: Contract): string[] => (pages.length ? pages.map(({ name }) => name) : ['']);
  const [before, after] = [namesOf(old), namesOf(now)];
  // The first pages stand for each other, since each may be named after the URL that was given.
  const partnerOf = (page: string): string | undefined =>
    after.includes(page) ? page : page === before[0] && !before.includes(after[0] ?? '') ? after[0] : undefined;

  const changes = new Map<string, Change>();
  const add = (page: string, found: Change[]): void => {
    for (const change of found) {
      const key = stableJson(change);
      changes.set(key, { ...change, pages: [...(changes.get(key)?.pages ?? []), page] });
    }
  };
  const [oldNames, newNames] = [byName(old.tools), byName(now.tools)];
  for (const page of before) {
    const partner = partnerOf(page);
    const uncovered = ({ name }: ContractTool): Change =>
      newNames.has(name)
        ? toolChange(name, 'page_removed', 'The new contract does not cover this page, so it was not compared there.')
        : toolChange(name, 'tool_removed', 'The tool is gone.');
    add(page, partner === undefined ? on(old, page).map(uncovered) : diffCatalogs(on(old, page), on(now, partner)));
  }
  for (const page of after.filter((name) => !before.some((each) => partnerOf(each) === name))) {
    add(
      page,
      diffCatalogs(
        [],
        on(now, page).filter(({ name }) => !oldNames.has(name)),
      ),
    );
  }
  return inOrder([...changes.values()]);
}

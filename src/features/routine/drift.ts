// Compares a routine's tools with those that the page offers today, and keeps the differences for `routine review`.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '../../model/changes.ts';
import type { ToolContract } from '../../model/contract.ts';
import type { Tool } from '../../model/records.ts';
import { mapOrigin, type OriginMap } from '../../runtime/origins.ts';
import { toolContract } from '../../schema/contract.ts';
import { diffTool, toolChange } from '../../schema/diff/tool.ts';
import { writeFileAtomic } from '../../util/files.ts';
import { isObject, sameJson, tryParseJson } from '../../util/json.ts';
import { listOf, oneLine } from '../../util/text.ts';
import { digestOf } from './crypto.ts';
import type { Routine, RoutineTool } from './format.ts';
import { blocked, type Stop } from './stop.ts';

/** A tool that is still there, but not as it was reviewed. */
export interface Drift {
  reviewed: RoutineTool;
  /** With the reviewed origin, as the file writes it. */
  now: ToolContract;
}

export function changesOf({ reviewed, now }: Drift): Change[] {
  const changes = diffTool(reviewed, now);
  return changes.length ? changes : [toolChange(now.name, 'undecidable', 'Its schema is written differently.')];
}

export function describeChanges(changes: readonly Change[]): string {
  return changes.map(({ tool, message }) => oneLine(`  ${tool}: ${message}`)).join('\n');
}

export function driftStop(drifts: readonly Drift[]): Stop {
  const changes = drifts.flatMap(changesOf);
  const names = [...new Set(changes.map(({ tool }) => tool))];
  const fact = `${listOf(names)} ${names.length > 1 ? 'have' : 'has'} changed since the routine was reviewed:`;
  const advice = 'If the routine still means the same, accept the change with "routine review FILE --accept".';
  return blocked('schema_changed', `${fact}\n${describeChanges(changes)}\n${advice}`, changes);
}

/** The one tool with the reviewed name and origin. Nothing else ever stands in for it. */
export function findAgain(reviewed: RoutineTool, offered: readonly Tool[], origins: OriginMap): Tool {
  const { name } = reviewed;
  const origin = mapOrigin(reviewed.origin, origins);
  const named = offered.filter((tool) => tool.name === name);
  const [tool, second] = named.filter((each) => each.origin === origin);
  if (second) {
    throw blocked('tool_ambiguous', `Several frames now offer ${name}, and the routine was reviewed with one.`);
  }
  if (tool) return tool;
  if (named[0]) {
    const advice = `If that is the same site, say so with --map-origin ${reviewed.origin}=${named[0].origin}.`;
    throw blocked('origin_changed', `${name} now comes from ${named[0].origin}, not from ${origin}. ${advice}`);
  }
  const others = offered.length ? `It offers ${listOf(offered.map((each) => each.name))}` : 'It offers no tools';
  const advice = 'Check that you are signed in, or save the routine again.';
  const fact = `The page no longer offers ${name}, and no other tool is used in its place.`;
  throw blocked('tool_missing', `${fact} ${others}. ${advice}`);
}

export function driftOf(reviewed: RoutineTool, tool: Tool): Drift | undefined {
  const now = { ...toolContract(tool), origin: reviewed.origin };
  const { kind, title, description, annotations, inputSchema, outputSchema } = reviewed;
  const then = toolContract({ ...tool, kind, title, description, annotations, inputSchema, outputSchema });
  return sameJson({ ...then, origin: reviewed.origin }, now) ? undefined : { reviewed, now };
}

const driftsFile = (folder: string, { tools }: Routine): string =>
  join(folder, `changes-${digestOf(tools).slice(0, 32)}.json`);

/** Keeps what stopped a run, so that exactly what was shown can be accepted, also for a tool deep in a flow. */
export function saveDrifts(folder: string, routine: Routine, drifts: Drift[]): void {
  writeFileAtomic(driftsFile(folder, routine), JSON.stringify({ formatVersion: 1, drifts }), 0o600);
}

/** The changes that last stopped a run of this routine. */
export function savedDrifts(folder: string, routine: Routine): Drift[] {
  const file = driftsFile(folder, routine);
  const found = existsSync(file) ? tryParseJson(readFileSync(file, 'utf8')) : undefined;
  return isObject(found) && Array.isArray(found.drifts) ? (found.drifts as unknown as Drift[]) : [];
}

export function forgetDrifts(folder: string, routine: Routine): void {
  rmSync(driftsFile(folder, routine), { force: true });
}

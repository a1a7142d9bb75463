// Takes changed contracts into a routine, once a person has read them.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { serialize } from '../../config/contract.ts';
import { readDocument } from '../../config/read-document.ts';
import { readText } from '../../config/read-text.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { OriginMap } from '../../runtime/origins.ts';
import { checkError } from '../../util/errors.ts';
import { displayPath, writeFileAtomic } from '../../util/files.ts';
import { isObject, type JsonObject, sameJson, tryParseJson } from '../../util/json.ts';
import { digestOf } from './crypto.ts';
import { changesOf, type Drift } from './drift.ts';
import { parseRoutineText } from './file.ts';
import { contractOf, nameOf, type Routine } from './format.ts';
import { resolveLink } from './inputs.ts';
import { findSite } from './site.ts';
import { Stop } from './stop.ts';
import { Tab } from './tab.ts';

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

/** Looks at the start page, and calls nothing. A missing tool or another origin cannot be accepted, so it throws. */
export async function liveDrifts(
  harness: Harness,
  routine: Routine,
  { origins, inputs }: { origins?: OriginMap; inputs: JsonObject },
): Promise<Drift[]> {
  const drifts: Drift[] = [];
  let tab: Tab | undefined;
  try {
    const site = await findSite(resolveLink(routine.url, { inputs }), harness, origins);
    tab = await Tab.open({ routine, harness, site, held: [], onDrift: (found) => drifts.push(...found) });
    await tab.require(routine.tools.filter(({ atStart }) => atStart));
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    if (!drifts.length) throw checkError('reason' in error.ending ? error.ending.reason : 'blocked', error.message);
  } finally {
    await tab?.close();
  }
  return drifts;
}

/** Why a step would no longer say what it said. A tool may drop a field in silence, such as the agreed price. */
function incompatibility(routine: Routine, drift: Drift): string | undefined {
  for (const step of routine.steps) {
    if (!('call' in step) || !sameJson(contractOf(routine, step.call, nameOf(step)), drift.reviewed)) continue;
    const given = Object.keys(step.input ?? {});
    for (const { kind, path = '' } of changesOf(drift)) {
      const isGiven = given.includes(path.split(/[.[]/)[0] ?? '');
      if (kind === 'input_removed' && isGiven && JSON.stringify(step.input).includes(`"${path.split('.').at(-1)}":`)) {
        return `the step ${nameOf(step)} gives ${path}, which ${step.call} no longer takes`;
      }
      if (kind === 'input_required' && !isGiven && !/[.[]/.test(path)) {
        return `the step ${nameOf(step)} does not give ${path}, which ${step.call} now requires`;
      }
    }
  }
  return undefined;
}

/** Replaces the changed contracts in the file. The rest of it stays as it was written, comments included. */
export async function acceptDrifts(file: string, routine: Routine, drifts: Drift[]): Promise<void> {
  const problem = drifts.map((drift) => incompatibility(routine, drift)).find(Boolean);
  if (problem) {
    throw checkError(
      'cannot_accept',
      `This cannot be accepted: ${problem}. Edit that step, or save the routine again.`,
    );
  }
  const replacements = routine.tools.map((tool) => {
    const drift = drifts.find(({ reviewed }) => sameJson(reviewed, tool));
    return drift && { ...drift.now, atStart: tool.atStart, steps: tool.steps };
  });
  let text: string;
  if (/\.jsonc?$/i.test(file)) {
    const tools = routine.tools.map((tool, at) => replacements[at] ?? tool);
    text = await serialize(file, { ...((await readDocument(file)).value as JsonObject), tools });
  } else {
    const document = parseDocument(readText(file), { schema: 'core' });
    for (const [at, tool] of replacements.entries()) if (tool) document.setIn(['tools', at], document.createNode(tool));
    text = document.toString({ lineWidth: 0 });
  }
  await parseRoutineText(text, displayPath(file));
  writeFileAtomic(file, text);
}

import { parseDocument } from 'yaml';
import { serialize } from '../../config/contract.ts';
import { readDocument } from '../../config/read-document.ts';
import { readText } from '../../config/read-text.ts';
import type { Change } from '../../model/changes.ts';
import type { Harness } from '../../runtime/harness.ts';
import type { OriginMap } from '../../runtime/origins.ts';
import type { Redactor } from '../../semantics/redact.ts';
import { checkError } from '../../util/errors.ts';
import { displayPath, writeFileAtomic } from '../../util/files.ts';
import { type JsonObject, sameJson } from '../../util/json.ts';
import { changesOf, type Drift, forgetDrifts, saveDrifts, savedDrifts } from './drift.ts';
import { parseRoutineText, readRoutine } from './file.ts';
import { nameOf, type Routine, toolOf } from './format.ts';
import { resolveLink } from './inputs.ts';
import { journalFolder } from './progress.ts';
import { type Review, reviewRoutine } from './review.ts';
import { findSite } from './site.ts';
import { Stop } from './stop.ts';
import { Tab } from './tab.ts';

export interface ReviewOptions {
  origins?: OriginMap;
  inputs: JsonObject;
  redactor: Redactor;
  /** Called only if the site has to be opened. */
  withHarness<T>(work: (harness: Harness) => Promise<T>): Promise<T>;
}

export type FileReview = Review & { file: string; changes: Change[] };

/** Looks at the start page, and calls nothing. A missing tool or another origin cannot be accepted, so it throws. */
async function liveDrifts(harness: Harness, routine: Routine, { origins, inputs }: ReviewOptions): Promise<Drift[]> {
  const drifts: Drift[] = [];
  let tab: Tab | undefined;
  try {
    const site = await findSite(resolveLink(routine.url, { inputs }), harness, origins);
    tab = await Tab.open({
      routine,
      harness,
      site,
      log: { steps: [], sent: [], held: [] },
      onDrift: (found) => drifts.push(...found),
    });
    await tab.require(routine.tools.filter(({ atStart }) => atStart));
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    if (!drifts.length) throw checkError('reason' in error.ending ? error.ending.reason : 'blocked', error.message);
  } finally {
    await tab?.page.close();
  }
  return drifts;
}

/** Why a step would no longer say what it said. A tool may drop a field in silence, such as the agreed price. */
function incompatibility(routine: Routine, drift: Drift): string | undefined {
  for (const step of routine.steps) {
    if (!('call' in step) || !sameJson(toolOf(routine, step), drift.reviewed)) continue;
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
  const advice = 'Edit that step, or save the routine again.';
  if (problem) throw checkError('cannot_accept', `This cannot be accepted: ${problem}. ${advice}`);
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

/** The changes are those that stopped the last run, or with `live` those of the start page now. */
export async function reviewFile(file: string, options: ReviewOptions & { live: boolean }): Promise<FileReview> {
  const [routine, folder] = [await readRoutine(file), journalFolder()];
  const drifts = options.live
    ? await options.withHarness((harness) => liveDrifts(harness, routine, options))
    : savedDrifts(folder, routine);
  if (options.live) saveDrifts(folder, routine, drifts);
  const changes = drifts.flatMap(changesOf);
  return options.redactor.value({ file: displayPath(file), ...reviewRoutine(routine), changes });
}

/** Writes the changed contracts into the file, if there are any and `confirm` agrees. */
export async function acceptChanges(
  file: string,
  options: ReviewOptions & { confirm(changes: Change[]): Promise<boolean> },
): Promise<{ file: string; changes: Change[]; accepted: boolean }> {
  const [routine, folder] = [await readRoutine(file), journalFolder()];
  // What a run has shown is what the person has read, even if the site has changed again since.
  const noted = savedDrifts(folder, routine);
  const drifts = noted.length ? noted : await options.withHarness((harness) => liveDrifts(harness, routine, options));
  const changes = options.redactor.value(drifts.flatMap(changesOf));
  const accepted = drifts.length > 0 && (await options.confirm(changes));
  if (accepted) {
    await acceptDrifts(file, routine, drifts);
    forgetDrifts(folder, routine);
  }
  return { file: displayPath(file), changes, accepted };
}

// Runs a routine. The command line and the library both come through here.

import { referencesIn } from '../../model/references.ts';
import type { Ending, RoutineResult, RunRequest, StepReport } from '../../model/routine-run.ts';
import type { Harness } from '../../runtime/harness.ts';
import { type OriginMap, storedUrl } from '../../runtime/origins.ts';
import { usageError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { plural } from '../../util/text.ts';
import { loginOf } from './account.ts';
import { Attempt, requireValid } from './attempt.ts';
import { Consent } from './consent.ts';
import { digestOf } from './crypto.ts';
import { type Drift, forgetDrifts, saveDrifts } from './drift.ts';
import { type Routine, toolOf } from './format.ts';
import type { GuardOptions } from './guard.ts';
import { readInputs, resolveInput, resolveLink } from './inputs.ts';
import { journalFolder, Progress } from './progress.ts';
import { findSite } from './site.ts';
import { Stop } from './stop.ts';

export interface RunOptions extends RunRequest {
  origins?: OriginMap;
  /** Where journals are kept; under the user's home by default. */
  journalDir?: string;
}

/** Finds what is wrong with the request before a browser starts, and so before a first write. */
function checkRequest(routine: Routine, inputs: JsonObject, { choices = {} }: RunRequest): void {
  const picks = routine.steps.flatMap((step) => ('pick' in step ? [step.as] : []));
  const unknown = Object.keys(choices).find((name) => !picks.includes(name));
  if (unknown !== undefined) {
    throw usageError('usage', `The routine has no choice named "${unknown}".${didYouMean(unknown, picks)}`);
  }
  for (const step of routine.steps) {
    if (!('call' in step) || referencesIn(step.input).some(({ name }) => name !== 'inputs')) continue;
    const contract = toolOf(routine, step);
    requireValid(contract, resolveInput(step.input ?? {}, contract.inputSchema, { inputs }));
  }
}

/** What has been written, for a run that has not come to its end. */
function writesSoFar({ status }: Ending, { steps, sent }: GuardOptions['log'], hasWritten: boolean): string {
  const done = steps.filter((step) => step.status !== 'read').map(({ name }) => name);
  if (status === 'busy' || status === 'outcome_unknown') return '';
  // The journal is cleared once the last write is done.
  if (done.length && !hasWritten) return `All writes are done, and another run would repeat them: ${done.join(', ')}.`;
  if (done.length) return `Done so far, and not repeated by the next run: ${done.join(', ')}.`;
  if (sent.length) return status === 'failed' ? '' : `Before that, ${sent.join(' and ')} had been sent.`;
  return hasWritten ? 'This attempt wrote nothing.' : 'Nothing was written.';
}

function summary(steps: StepReport[]): string {
  const count = (status: StepReport['status']): number => steps.filter((step) => step.status === status).length;
  if (count('read') === steps.length) return 'Routine completed. It has no writes.';
  const parts = [
    count('written') && `${plural(count('written'), 'write')} made`,
    count('recovered') && `${plural(count('recovered'), 'write')} found to be done after an unknown outcome`,
    count('earlier') && `${plural(count('earlier'), 'write')} made by an earlier attempt`,
  ];
  return `Routine completed: ${parts.filter(Boolean).join(', ')}.`;
}

/** Resolves with how the run ended. It rejects only if the request, the file or the environment is at fault. */
export async function runRoutineWith(harness: Harness, routine: Routine, options: RunOptions): Promise<RoutineResult> {
  const { settings } = harness;
  const inputs = readInputs(routine, options.inputs);
  settings.redactor.learn(inputs);
  checkRequest(routine, inputs, options);
  const log: GuardOptions['log'] = { steps: [], sent: [], held: [] };
  let progress: Progress | undefined;
  try {
    const site = await findSite(resolveLink(routine.url, { inputs }), harness, options.origins);
    const [login, folder] = [loginOf(settings), journalFolder(options.journalDir)];
    progress = new Progress(routine, { inputs, site, login, folder, restart: options.restart });
    if (options.outcome && !progress.journal.state.sending) {
      throw usageError('usage', 'No write of a run with these inputs has an unknown outcome. Leave out --outcome.');
    }
    const place = [storedUrl(site.url, site.origin), [...(options.origins ?? [])]];
    const consent = new Consent({
      token: options.token,
      confirm: options.confirm,
      journal: progress.journal,
      binding: digestOf(routine, routine.account ? null : login, ...place),
      seconds: routine.tokenSeconds,
      redactor: settings.redactor,
    });
    forgetDrifts(folder, routine);
    const onDrift = (drifts: Drift[]): void => saveDrifts(folder, routine, drifts);
    await new Attempt({ routine, harness, site, log, onDrift, request: options, inputs, progress, consent }).run();
    return { status: 'completed', message: summary(log.steps), ...log };
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    const tail = writesSoFar(error.ending, log, progress?.hasWritten ?? false);
    const message = [error.message, tail].filter(Boolean).join(error.message.includes('\n') ? '\n' : ' ');
    return { ...error.ending, message, ...log };
  }
}

import type { Routine } from '../../../features/routine/index.ts';
import {
  acceptDrifts,
  changesOf,
  type Drift,
  describeChanges,
  forgetDrifts,
  journalFolder,
  liveDrifts,
  noteDrifts,
  notedDrifts,
  readRoutine,
  reviewRoutine,
  reviewText,
} from '../../../features/routine/index.ts';
import { parseOriginMap } from '../../../runtime/origins.ts';
import { personError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { commandLine, oneLine, plural } from '../../../util/text.ts';
import type { Outcome } from '../../command.ts';
import type { Context } from '../../context.ts';
import { askYes, canPrompt } from './prompts.ts';

export interface ReviewFlags {
  accept?: boolean;
  url?: string;
  mapOrigin?: string[];
  input?: Record<string, string>;
}

async function lookAtSite(context: Context, routine: Routine, flags: ReviewFlags): Promise<Drift[]> {
  const options = { origins: parseOriginMap(flags.mapOrigin), inputs: flags.input ?? {} };
  return context.withHarness(await context.settings({ url: flags.url }), (harness) =>
    liveDrifts(harness, routine, options),
  );
}

export async function review(context: Context, file: string, flags: ReviewFlags): Promise<Outcome> {
  const { style, redactor } = context;
  const routine = await readRoutine(file);
  const folder = journalFolder();
  // What a run has shown is what the person has read, even if the site has changed again since.
  const noted = notedDrifts(folder, routine);
  const looks = flags.accept ? !noted.length : flags.url !== undefined;
  const drifts = looks ? await lookAtSite(context, routine, flags) : noted;
  const changes = redactor.value(drifts.flatMap(changesOf));
  const difference = `${style.bold('Changed since it was reviewed')}\n${describeChanges(changes)}`;
  const name = displayPath(file);

  if (!flags.accept) {
    if (looks) noteDrifts(folder, routine, drifts);
    const told = redactor.value(reviewRoutine(routine));
    const advice = oneLine(
      `To take that, run: ${commandLine(['webmcp-proof', 'routine', 'review', name, '--accept'])}`,
    );
    return {
      data: { file: name, ...told, changes },
      text: () => [reviewText(told, style), ...(changes.length ? [difference, advice] : [])].join('\n\n'),
    };
  }
  if (!drifts.length) {
    const text = `${style.green('✓')} The tools of the start page are as they were reviewed, so there is nothing to accept.`;
    return { data: { file: name, changes, accepted: false }, text: () => text };
  }
  if (!context.flags.json) process.stdout.write(`${difference}\n\n`);
  if (canPrompt(context) && !(await askYes('Does the routine still mean the same?', context))) {
    return {
      data: { file: name, changes, accepted: false },
      problem: personError('declined', `${name} stays as it was.`),
    };
  }
  await acceptDrifts(file, routine, drifts);
  forgetDrifts(folder, routine);
  const text = `${style.green('✓')} ${oneLine(`Took ${plural(changes.length, 'change')} into ${name}.`)}`;
  return { data: { file: name, changes, accepted: true }, text: () => text };
}

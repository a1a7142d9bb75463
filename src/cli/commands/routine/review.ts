import {
  acceptChanges,
  acceptedText,
  changesText,
  fileReviewText,
  type ReviewOptions,
  reviewFile,
} from '../../../features/routine/index.ts';
import { parseOriginMap } from '../../../runtime/origins.ts';
import { personError } from '../../../util/errors.ts';
import type { Outcome } from '../../command.ts';
import type { Context } from '../../context.ts';
import { askYes, canPrompt } from './prompts.ts';

export interface ReviewFlags {
  accept?: boolean;
  url?: string;
  mapOrigin?: string[];
  input?: Record<string, string>;
}

export async function review(context: Context, file: string, flags: ReviewFlags): Promise<Outcome> {
  const { style, redactor } = context;
  const options: ReviewOptions = {
    origins: parseOriginMap(flags.mapOrigin),
    inputs: flags.input ?? {},
    redactor,
    withHarness: async (work) => context.withHarness(await context.settings({ url: flags.url }), work),
  };
  if (!flags.accept) {
    const data = await reviewFile(file, { ...options, live: flags.url !== undefined });
    return { data, text: () => fileReviewText(data, style) };
  }
  const data = await acceptChanges(file, {
    ...options,
    async confirm(changes) {
      if (!context.flags.json) process.stdout.write(`${changesText(changes, style)}\n\n`);
      return !canPrompt(context) || askYes('Does the routine still mean the same?', context);
    },
  });
  if (data.changes.length && !data.accepted)
    return { data, problem: personError('declined', `${data.file} is unchanged.`) };
  return { data, text: () => acceptedText(data, style) };
}

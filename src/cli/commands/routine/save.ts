import {
  draftRoutine,
  type Recording,
  reviewRoutine,
  reviewText,
  type ToolPath,
  writeRoutine,
} from '../../../features/routine/index.ts';
import type { Settings } from '../../../runtime/settings.ts';
import { sendToSession } from '../../../session/client.ts';
import { HistoryRedactor } from '../../../session/history-secrets.ts';
import type { History } from '../../../session/protocol.ts';
import { usageError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { oneLine, plural } from '../../../util/text.ts';
import { sessionName } from '../../calling.ts';
import type { Outcome } from '../../command.ts';
import type { Context } from '../../context.ts';

export interface SaveFlags {
  input?: Record<string, string>;
  account?: ToolPath;
  key?: ToolPath[];
  statusTool?: string;
  show?: ToolPath[];
  from?: string;
  case?: string;
  trial?: number;
  url?: string;
}

async function record(
  context: Context,
  settings: Settings,
  flags: SaveFlags,
): Promise<Recording & Pick<History, 'hidden'>> {
  const { from: file, account } = flags;
  if (file !== undefined) {
    const { recordingOfTrial } = await import('../../../features/routine/from-trial.ts');
    const choice = { file, case: flags.case, trial: flags.trial, accountTool: account?.tool };
    return context.withHarness(settings, (harness) => recordingOfTrial(harness, choice));
  }
  const stray = (['case', 'trial', 'url'] as const).find((name) => flags[name] !== undefined);
  if (stray) throw usageError('usage', `--${stray} is about an eval's trial. Name its run file with --from.`);
  const name = sessionName(context);
  const read = async (): Promise<History> => (await sendToSession(name, { op: 'history', hidden: true })).data;
  const history = await read();
  if (!account || history.calls.some(({ call }) => call.toolName === account.tool && call.status === 'completed'))
    return history;
  await sendToSession(name, { op: 'invoke', tool: account.tool, input: {} });
  return read();
}

export async function save(context: Context, file: string, flags: SaveFlags): Promise<Outcome> {
  const { redactor, style } = context;
  const settings = await context.settings({ url: flags.url });
  const recording = await record(context, settings, flags);
  const { input: inputs, account, key: keys, statusTool, show } = flags;
  // A session's cookies and password fields are known only to its own process.
  const knowing = recording.hidden ? new HistoryRedactor(recording, settings.project.config.redact) : redactor;
  const routine = await draftRoutine(recording, { inputs, account, keys, statusTool, show, redactor: knowing });
  const { baseUrl, servers } = settings.project.config;
  if (recording.base && !baseUrl && !servers?.length) {
    routine.notes?.push('The site has no lasting address, so name it on each run with --url.');
  }
  await writeRoutine(file, routine);
  const told = redactor.value(reviewRoutine(routine));
  const summary = oneLine(`Saved ${plural(routine.steps.length, 'step')} to ${displayPath(file)}`);
  return {
    data: { file: displayPath(file), inputs: Object.keys(routine.inputs), warnings: told.notes, review: told },
    text: () => `${style.green('✓')} ${summary}\n\n${reviewText(told, style)}`,
  };
}

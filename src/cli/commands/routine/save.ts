import { passedTrial } from '../../../api/routine.ts';
import {
  type Recording,
  recordingOfTrial,
  savedText,
  saveRoutine,
  type ToolPath,
} from '../../../features/routine/index.ts';
import type { Settings } from '../../../runtime/settings.ts';
import { HistoryRedactor } from '../../../session/history-secrets.ts';
import { type History, unpack } from '../../../session/protocol.ts';
import { usageError } from '../../../util/errors.ts';
import { sendRequest } from '../../calling.ts';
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
    const trial = await passedTrial({ file, case: flags.case, trial: flags.trial });
    return context.withHarness(settings, (harness) => recordingOfTrial(harness, trial, account?.tool));
  }
  const stray = (['case', 'trial', 'url'] as const).find((name) => flags[name] !== undefined);
  if (stray) throw usageError('usage', `--${stray} is about an eval's trial. Name its run file with --from.`);
  const read = async (): Promise<History> => unpack(await sendRequest(context, { op: 'history', hidden: true })).data;
  const history = await read();
  if (!account || history.calls.some(({ call }) => call.toolName === account.tool && call.status === 'completed'))
    return history;
  unpack(await sendRequest(context, { op: 'invoke', tool: account.tool, input: {} }));
  return read();
}

export async function save(context: Context, file: string, flags: SaveFlags): Promise<Outcome> {
  const settings = await context.settings({ url: flags.url });
  const recording = await record(context, settings, flags);
  const { input: inputs, account, key: keys, statusTool, show } = flags;
  // A session's cookies and password fields are known only to its own process.
  const redactor = recording.hidden && new HistoryRedactor(recording, settings.project.config.redact);
  const data = await saveRoutine(file, recording, { inputs, account, keys, statusTool, show, redactor }, settings);
  return { data, text: () => savedText(data, context.style) };
}

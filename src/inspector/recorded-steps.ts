// Turns the selected rows of the log into recorded steps, from which a test or a routine is drafted.

import type { RecordedStep } from '../draft/test/draft.ts';
import type { CallRecord } from '../model/records.ts';
import type { History } from '../session/protocol.ts';
import { usageError } from '../util/errors.ts';
import { sameJson } from '../util/json.ts';
import type { Entry } from './log.ts';
import { canSelect } from './messages.ts';

const isCallOrAction = ({ row }: Entry): boolean => row.type !== 'catalog' && row.type !== 'navigation';

function mayNavigate({ call }: Entry): boolean {
  return !call || call.navigated === true || call.effects.some(({ kind }) => kind === 'navigation');
}

function dialogsAccepted({ effects }: CallRecord): number {
  return effects.filter((each) => each.kind === 'dialog' && each.accepted && /confirm|prompt/.test(each.type)).length;
}

/** What was done while a call was open. A call that never ended needs none of it. */
const isDuring = ({ row }: Entry, call: Entry): boolean => row.id > call.row.id && row.id < (call.endedAt ?? 0);

/** The rows with these ids, and the clicks and keys that finished the calls among them. */
export function recordedStepsOf(
  log: readonly Entry[],
  ids: number[],
  history: History,
): { steps: RecordedStep[]; notes: string[] } {
  const unredacted = new Map(history.calls.map((each) => [each.call.invocationId, each]));
  const all = log
    .filter(isCallOrAction)
    .map((entry): Entry => ({ ...entry, ...unredacted.get(entry.call?.invocationId ?? '') }));
  const requested = all.filter(({ row }) => ids.includes(row.id) && canSelect(row));
  const finishes = (entry: Entry): boolean => !entry.call && requested.some((call) => isDuring(entry, call));
  const selected = all.filter((entry) => requested.includes(entry) || (finishes(entry) && canSelect(entry.row)));
  if (!selected.some(({ call }) => call)) throw usageError('nothing_to_run', 'Select at least one call to save.');

  const steps = selected.map((entry, at): RecordedStep => {
    const { row, url, call, tool, waited } = entry;
    const before = selected[at - 1];
    const left = before && mayNavigate(before) ? all[all.indexOf(before) + 1]?.url : before?.url;
    const inCall = selected.some((other) => isDuring(entry, other));
    const needsGoto = left !== undefined && !inCall && left !== url && !(row.type === 'action' && 'goto' in row.action);
    if (row.type === 'action') return { url, needsGoto, accepted: entry.accepted ?? 0, action: row.action };
    if (!call || !tool)
      throw usageError(
        'usage',
        'The tool of a selected call was unregistered before it could be read. Deselect that call.',
      );
    const during = selected.filter((other) => isDuring(other, entry));
    const isSameCall = (other: CallRecord): boolean =>
      other !== call &&
      other.toolName === call.toolName &&
      other.status === call.status &&
      sameJson(other.input, call.input);
    return {
      ...{ url, needsGoto, call, tool, waited },
      accepted: during.reduce((rest, { accepted = 0 }) => rest - accepted, dialogsAccepted(call)),
      others: all.flatMap((other) => (other.call && isSameCall(other.call) ? [other.call.value] : [])),
      ambiguous: entry.ambiguous ?? false,
      spans: during.length,
    };
  });

  const [first, last] = [selected[0]?.row.id ?? 0, selected.at(-1)?.row.id ?? 0];
  const inFrame = all.some(
    (entry) => entry.row.type === 'frame' && (finishes(entry) || (entry.row.id > first && entry.row.id < last)),
  );
  const changes = ({ row, tool }: Entry): boolean =>
    row.type === 'action'
      ? !('reload' in row.action || 'goto' in row.action)
      : canSelect(row) && !tool?.annotations.readOnly;
  const skipped = all.some((entry) => entry.row.id < last && !selected.includes(entry) && changes(entry));
  const notes = [
    inFrame &&
      'Input inside a frame is left out, since selectors do not reach into frames. The run may fail without it.',
    skipped && 'A run starts on a fresh page, without the changes made by the rows that you did not select.',
  ];
  return { steps, notes: notes.filter((note) => note !== false) };
}

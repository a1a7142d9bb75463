// The picked rows of the log, as the drafters of tests and routines take them.

import type { RecordedStep } from '../draft/test/draft.ts';
import type { CallRecord } from '../model/records.ts';
import type { History } from '../session/protocol.ts';
import { usageError } from '../util/errors.ts';
import { sameJson } from '../util/json.ts';
import type { Entry } from './log.ts';
import { canPick } from './messages.ts';

const acts = ({ row }: Entry): boolean => row.type !== 'catalog' && row.type !== 'navigation';

function mayNavigate({ call }: Entry): boolean {
  return !call || call.navigated === true || call.effects.some(({ kind }) => kind === 'navigation');
}

function dialogsAccepted({ effects }: CallRecord): number {
  return effects.filter((each) => each.kind === 'dialog' && each.accepted && /confirm|prompt/.test(each.type)).length;
}

/** What was done while a call was open. A call that never ended needs none of it. */
const isDuring = ({ row }: Entry, call: Entry): boolean => row.id > call.row.id && row.id < (call.endedAt ?? 0);

/** The rows with these ids, and the clicks and keys that finished the calls among them. */
export function momentsOf(
  log: readonly Entry[],
  ids: number[],
  history: History,
): { moments: RecordedStep[]; notes: string[] } {
  const whole = new Map(history.calls.map((each) => [each.call.invocationId, each]));
  const all = log.filter(acts).map((entry): Entry => ({ ...entry, ...whole.get(entry.call?.invocationId ?? '') }));
  const asked = all.filter(({ row }) => ids.includes(row.id) && canPick(row));
  const finishes = (entry: Entry): boolean => !entry.call && asked.some((call) => isDuring(entry, call));
  const picked = all.filter((entry) => asked.includes(entry) || (finishes(entry) && canPick(entry.row)));
  if (!picked.some(({ call }) => call)) throw usageError('nothing_to_run', 'Pick at least one call to save.');

  const moments = picked.map((entry, at): RecordedStep => {
    const { row, url, call, tool, waited } = entry;
    const before = picked[at - 1];
    const left = before && mayNavigate(before) ? all[all.indexOf(before) + 1]?.url : before?.url;
    const inCall = picked.some((other) => isDuring(entry, other));
    const needsGoto = left !== undefined && !inCall && left !== url && !(row.type === 'deed' && 'goto' in row.deed);
    if (row.type === 'deed') return { url, needsGoto, accepted: entry.accepted ?? 0, deed: row.deed };
    if (!call || !tool)
      throw usageError('usage', 'The tool of a picked call had gone before it could be read. Leave it out.');
    const during = picked.filter((other) => isDuring(other, entry));
    const isTwin = (other: CallRecord): boolean =>
      other !== call &&
      other.toolName === call.toolName &&
      other.status === call.status &&
      sameJson(other.input, call.input);
    return {
      ...{ url, needsGoto, call, tool, waited },
      accepted: during.reduce((rest, { accepted = 0 }) => rest - accepted, dialogsAccepted(call)),
      others: all.flatMap((other) => (other.call && isTwin(other.call) ? [other.call.value] : [])),
      ambiguous: entry.ambiguous ?? false,
      spans: during.length,
    };
  });

  const [first, last] = [picked[0]?.row.id ?? 0, picked.at(-1)?.row.id ?? 0];
  const inFrame = all.some(
    (entry) => entry.row.type === 'frame' && (finishes(entry) || (entry.row.id > first && entry.row.id < last)),
  );
  const changes = ({ row, tool }: Entry): boolean =>
    row.type === 'deed' ? !('reload' in row.deed || 'goto' in row.deed) : canPick(row) && !tool?.annotations.readOnly;
  const skipped = all.some((entry) => entry.row.id < last && !picked.includes(entry) && changes(entry));
  const notes = [
    inFrame &&
      'What was done inside a frame is left out, since selectors do not reach there. It may fail without that.',
    skipped && 'A run starts on a fresh page, without what the rows that you left out did to this one.',
  ];
  return { moments, notes: notes.filter((note) => note !== false) };
}

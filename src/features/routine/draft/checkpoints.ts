// Drafts what belongs to a write: the facts to show, and the way to ask for its status.

import { parsePath } from '../../../model/path.ts';
import type { Tool } from '../../../model/records.ts';
import { referencesIn } from '../../../model/references.ts';
import { parametersOf } from '../../../schema/flatten.ts';
import { keyParameterOf } from '../../../semantics/idempotency-keys.ts';
import { usageError } from '../../../util/errors.ts';
import { termsOf } from '../../../util/words.ts';
import { type CallStep, isCheckpoint, nameOf, type Routine, readsBefore, toolOf } from '../format.ts';
import type { RecordedCall } from './recording.ts';

/** `success` and `ok` are left out: they often say only that the question was understood. */
const DONE = { status: { $oneOf: ['completed', 'confirmed', 'booked', 'succeeded', 'done'] } };
const REFUSED = { status: 'rejected' };

export interface ToolPath {
  tool: string;
  path: string;
}

const ACTS =
  /^(book|buy|purchase|pay|reserve|checkout|submit|send|delete|cancel|transfer|subscribe|enroll?|confirm|place)$/;

/** A tool that is named for an act and talks to a server may write with a GET, so it is asked for all the same. */
export function mayWriteUnseen({ tool, call }: RecordedCall): boolean {
  const talks = call.effects.some((effect) => effect.kind === 'request' && effect.via !== 'resource');
  return talks && !tool.annotations.readOnly && ACTS.test(termsOf(tool.name)[0] ?? '');
}

/** Says which steps run without asking although they might write. */
export function notesOnWrites(routine: Routine): string[] {
  const unasked = routine.steps.filter((step) => 'call' in step).filter((step) => !isCheckpoint(routine, step));
  const notes = unasked.flatMap(({ call, reads = [] }) =>
    reads.map(
      ({ route }) => `${call} sends ${route} without asking. That is taken for a read, since it is marked read-only.`,
    ),
  );
  const unmarked = unasked.filter((step) => !toolOf(routine, step).annotations.readOnly);
  if (!unmarked.length) return notes;
  const fact = `These are not marked read-only, but made no write, so they run without asking: ${unmarked.map(nameOf).join(', ')}.`;
  return [...notes, `${fact} To be asked before one, add "confirm: true" to its step.`];
}

/** The read before the write, and every other that the write takes from or that asked about the same thing. */
export function draftShow(routine: Routine, index: number, narrowed: ToolPath[]): string[] {
  const reads = readsBefore(routine, index);
  const calls = reads.filter((step) => 'call' in step);
  const chosen = narrowed.flatMap(({ tool, path }) => {
    const step = calls.findLast(({ call }) => call === tool);
    return step ? [nameOf(step) + (!path || path.startsWith('[') ? path : `.${path}`)] : [];
  });
  if (chosen.length) return chosen;

  const used = referencesIn((routine.steps[index] as CallStep).input);
  const last = calls.at(-1);
  const shown = reads.filter((step) => {
    // An element that was picked from the last read is shown as a part of that.
    if ('pick' in step && last && parsePath(step.pick)[0] === nameOf(last)) return false;
    const asksTheSame =
      'call' in step && referencesIn(step.input).some(({ text }) => used.some((each) => each.text === text));
    return step === last || asksTheSame || used.some(({ name }) => name === nameOf(step));
  });
  return shown.map(nameOf);
}

/** The status query of a step that sends an idempotency key. */
export function draftStatus(step: CallStep, tool: Tool): CallStep['status'] {
  const key = referencesIn(step.input).find(({ name }) => name === 'keys');
  if (!key) return undefined;
  const [names, own] = [parametersOf(tool.inputSchema), String(key.at.at(-1))];
  const field = names.includes(own) ? own : (keyParameterOf(tool.inputSchema) ?? (names.length ? undefined : own));
  if (!field) throw usageError('usage', `${tool.name} has no input for an idempotency key, so it is no status tool.`);
  return { call: tool.name, input: { [field]: key.text }, done: DONE, refused: REFUSED };
}

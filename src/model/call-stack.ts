// The rest of the stack behind a source position. Only source maps need it, so it stays out of records and files.
import type { SourcePosition } from './records.ts';

const stacks = new WeakMap<SourcePosition, SourcePosition[]>();

/** The innermost frame, which from now on stands for all of them. */
export function topOfStack(frames: SourcePosition[]): SourcePosition | undefined {
  if (frames[0]) stacks.set(frames[0], frames);
  return frames[0];
}

/** Innermost first. */
export const stackAt = (position: SourcePosition): SourcePosition[] => stacks.get(position) ?? [position];

import type { Protocol } from 'devtools-protocol';
import { topOfStack } from '../../model/call-stack.ts';
import type { SourcePosition } from '../../model/records.ts';
import type { Cause } from '../probe/kit.ts';
import { PROBE_URL } from '../probe/probes.ts';

/** Reads the marks that the probe leaves on a stack, back through every await and timer. */
export function causeOf(stack: Protocol.Runtime.StackTrace | undefined): Cause {
  const cause: Cause = { calls: [] };
  for (let part = stack; part; part = part.parent) {
    for (const { functionName } of part.callFrames) {
      const [mark, first = '', delay, repeats] = functionName.slice(2).split('_');
      if (mark === 'proofCall') cause.calls.push(first);
      if (mark !== 'proofTimer') continue;
      const { timer } = cause;
      cause.timer = {
        bornAt: Math.min(Number(first), timer?.bornAt ?? Number.POSITIVE_INFINITY),
        delay: Math.max(Number(delay), timer?.delay ?? 0),
        repeats: repeats === '1' || Boolean(timer?.repeats),
      };
    }
  }
  return cause;
}

/** The innermost place in the page's own code. */
export function positionOf(stack: Protocol.Runtime.StackTrace | undefined): SourcePosition | undefined {
  const frames = (stack?.callFrames ?? []).filter(({ url }) => url && url !== PROBE_URL).slice(0, 20);
  return topOfStack(
    frames.map(({ url, lineNumber, columnNumber }) => ({ url, line: lineNumber + 1, column: columnNumber + 1 })),
  );
}

/** The same, from the text of an error's stack. */
export function positionInText(stack: string): SourcePosition | undefined {
  const frames = [...stack.matchAll(/^ +at .{0,200}?((?:https?|file):\S{1,2000}):(\d+):(\d+)\)?$/gm)];
  return topOfStack(frames.map(([, url = '', line, column]) => ({ url, line: Number(line), column: Number(column) })));
}

/** What was thrown, without its stack. */
export function thrownText(exception: Protocol.Runtime.RemoteObject | undefined): string | undefined {
  if (exception && 'value' in exception) return String(exception.value);
  return exception?.description?.split('\n    at ')[0];
}

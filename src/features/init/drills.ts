import { literal } from '../../draft/pattern.ts';
import type { Audit, Subject } from '../../explore/audit.ts';
import { ProbeMaker } from '../../explore/inputs/probes.ts';
import { accepted } from '../../explore/probing/probe-tool.ts';
import { originOf } from '../../model/routes.ts';
import { parametersOf } from '../../schema/flatten.ts';
import { isIdempotencyKey } from '../../semantics/idempotency-keys.ts';
import { soundsLikeReading } from '../../semantics/words.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { writes } from './suite.ts';

/** The plainest input that the tool took, or that its schema allows. */
export function usualInput({ tool, observations }: Subject): JsonObject {
  const taken = observations.find(
    (seen) => seen.probe.validity === 'valid' && seen.probe.kind !== 'markup' && accepted(seen),
  );
  return (
    (taken?.probe ?? new ProbeMaker(tool.inputSchema, { seed: '1', today: new Date() }).ordinary()[0])?.input ?? {}
  );
}

/** Whether a tool was seen to write, or was not seen to the end and does not say that it only reads. */
export function mayWrite(subject: Subject): boolean {
  const { tool, observations } = subject;
  if (tool.annotations.readOnly) return observations.some((seen) => seen.writes.some(({ certain }) => certain));
  const seenThrough = observations.some((seen) => accepted(seen) && seen.call.status === 'completed');
  return writes(subject) || tool.annotations.consequential === true || (!seenThrough && !soundsLikeReading(tool.name));
}

/** A tool that reads the route which another one writes to can count what is there. */
function countOf(subject: Subject, { subjects }: Audit): JsonObject {
  const write = subject.observations
    .flatMap((seen) => seen.writes)
    .find(({ kind, url }) => kind === 'request' && originOf(url) === subject.tool.origin);
  if (!write) return { countUrl: '/FILL-IN' };
  const { pathname } = new URL(write.url);
  for (const { tool, observations } of subjects.filter((other) => !other.after.length && !mayWrite(other))) {
    const call = observations.find(({ probe }) => !Object.keys(probe.input).length)?.call;
    if (!call?.effects.some((effect) => effect.kind === 'request' && new URL(effect.url).pathname === pathname))
      continue;
    const list = isObject(call.value)
      ? Object.entries(call.value).find(([, field]) => Array.isArray(field))
      : undefined;
    return { countTool: tool.name, ...(list && { countPath: list[0] }) };
  }
  return { countUrl: literal(pathname) };
}

/** A drill for each tool that may write. Each is skipped until a person has looked at it, since it really writes. */
export function draftDrills(audit: Audit): JsonObject[] {
  const read = audit.subjects.filter(({ observations, gaps }) => observations.length || gaps.length);
  return read.filter(mayWrite).map((subject) => {
    const { name, kind, annotations, inputSchema } = subject.tool;
    const key = parametersOf(inputSchema).find(isIdempotencyKey);
    const prepare = subject.after.map(({ tool, input }) => ({ call: tool.name, input: literal(input) }));
    return {
      name: `${name} happens once, whatever the network does`,
      skip: 'it really writes. Check its params and what it counts, then remove this line',
      drill: {
        tool: name,
        params: { ...literal(usualInput(subject)), ...(key && { [key]: '${key}' }) },
        ...(kind === 'form' &&
          !annotations.autosubmit && { button: `form[toolname="${name}"] :is(button:not([type]), [type=submit])` }),
        ...countOf(subject, audit),
        ...(prepare.length > 0 && { prepare }),
      },
    };
  });
}

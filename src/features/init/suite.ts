// Drafts tests from the calls that were seen to work, and that work again on a fresh page.

import { literal, patternFor } from '../../draft/pattern.ts';
import { callSteps, type GeneratedCall } from '../../draft/test/generated.ts';
import type { Audit, Observation, Subject } from '../../explore/audit.ts';
import type { Repeat } from '../../explore/explore.ts';
import { accepted } from '../../explore/probing/probe-tool.ts';
import { writesOf } from '../../model/calls.ts';
import type { CallRecord } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { isRefusal } from '../../semantics/outcome.ts';
import { ignore, inParallel } from '../../util/async.ts';
import { type JsonObject, sameJson } from '../../util/json.ts';

const PAGES_AT_ONCE = 4;

const isQuiet = ({ writes, crash, leaks, call }: Observation): boolean =>
  !writes.length &&
  !crash &&
  !leaks.length &&
  !call.outputErrors &&
  !call.effects.some((effect) => effect.kind === 'dialog' && effect.type === 'confirm');
const works = (seen: Observation): boolean => seen.probe.validity === 'valid' && accepted(seen) && isQuiet(seen);

/** Whether a tool was seen to write. A test lets writes through, so it gets a drill that waits for a person instead. */
export const writes = ({ observations }: Subject): boolean => observations.some((seen) => seen.writes.length > 0);

/** The calls that make a tool appear, if each of them is fit for a test. */
function leadUp({ after }: Subject, { subjects }: Audit): GeneratedCall[] | undefined {
  const calls = after.flatMap(({ tool, input }) => {
    const found = subjects
      .find((subject) => subject.tool === tool)
      ?.observations.find(
        (seen) => sameJson(seen.probe.input, input) && works(seen) && seen.call.status === 'completed',
      );
    return found ? [{ tool, input, value: found.call.value }] : [];
  });
  return calls.length === after.length ? calls : undefined;
}

function expectation(calls: [CallRecord, CallRecord], { settings }: Harness): JsonObject {
  const [call] = calls;
  const [first, second] = calls.map(({ effects, origin }) => {
    const last = effects.findLast(
      (effect) => effect.kind === 'navigation' && effect.target === 'page' && !effect.sameDocument,
    );
    return last?.kind === 'navigation' && originOf(last.url) === origin ? new URL(last.url).pathname : undefined;
  });
  return {
    ...(call.status === 'completed'
      ? {
          ...(isRefusal(call) && { outcome: call.outcome }),
          value: patternFor(
            calls.map(({ value }) => value),
            settings.redactor,
          ),
        }
      : { status: call.status }),
    // A page that counts its visitors would break a plain zero.
    ...(calls.every(({ effects }) => !writesOf(effects).length) && { writes: 0 }),
    ...(first !== undefined && first === second && { page: { url: { $contains: literal(first) } } }),
  };
}

async function testsOf(subject: Subject, audit: Audit, harness: Harness, repeat: Repeat): Promise<JsonObject[]> {
  const { tool, observations } = subject;
  const before = leadUp(subject, audit);
  const isAmbiguous = subject.beside.filter(({ name }) => name === tool.name).length > 1;
  if (!before || isAmbiguous) return [];
  // A tool that needs care is not called for real on our guess, unless it stops and waits for a person.
  const careful = writes(subject) || (tool.annotations.consequential && tool.kind !== 'form');
  const good = careful ? undefined : observations.find((seen) => works(seen) && seen.probe.kind !== 'markup');
  // Should the tool stop refusing, the least input does the least harm.
  const [refusal] = observations
    .filter((seen) => seen.probe.validity === 'invalid' && isRefusal(seen.call) && isQuiet(seen))
    .sort((a, b) => JSON.stringify(a.probe.input).length - JSON.stringify(b.probe.input).length);

  const tests: JsonObject[] = [];
  for (const seen of [good, careful ? refusal : undefined].filter((each) => each !== undefined)) {
    const again = await repeat(subject, seen).catch(ignore);
    if (again?.status !== seen.call.status || again.outcome !== seen.call.outcome) continue;
    const steps = callSteps([...before, { tool, input: seen.probe.input, value: null }], harness.settings.redactor);
    // Binding could replace the very value that the schema forbids.
    const step = { ...steps.pop(), ...(seen === refusal && { input: literal(seen.probe.input), validate: false }) };
    const waits = again.status === 'awaiting_user' ? 'waits for a person' : 'answers';
    const does = seen === refusal ? 'refuses input that its schema forbids' : waits;
    const expect = expectation([seen.call, again], harness);
    tests.push({ name: `${tool.name} ${does}`, steps: [...steps, { ...step, expect }] });
  }
  return tests;
}

/** The tests, and the tools that got none. */
export async function draftTests(
  audit: Audit,
  harness: Harness,
  repeat: Repeat,
): Promise<{ tests: JsonObject[]; untested: string[] }> {
  const { subjects } = audit;
  const drafts: JsonObject[][] = [];
  await inParallel(subjects, PAGES_AT_ONCE, async (subject, _, at) => {
    drafts[at] = await testsOf(subject, audit, harness, repeat);
  });
  const names = (some: Subject[]): string[] => [...new Set(some.map(({ tool }) => tool.name))];
  const present = names(subjects.filter(({ after }) => !after.length));
  const tested = names(subjects.filter((_, at) => drafts[at]?.length));
  return {
    tests: [{ name: 'the page offers its tools', steps: [{ expect: { tools: { present } } }] }, ...drafts.flat()],
    untested: names(subjects).filter((name) => !tested.includes(name)),
  };
}

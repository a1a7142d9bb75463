import type { Observation, Subject } from '../../../explore/audit.ts';
import { carries, describeWrite, evidenceOf } from '../../../explore/probing/writes.ts';
import type { Write } from '../../../model/calls.ts';
import { describeStorageKey } from '../../../model/storage-changes.ts';
import { outcomeOf } from '../../../semantics/outcome.ts';
import { soundsLikeReading } from '../../../semantics/words.ts';
import { isObject } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { answersAsUsual, confirmedIn, logsCalls, shownIn, storedIn } from '../forbidden-value.ts';
import { eachCall, type Issue, type Rule } from '../rule.ts';

function sent({ probe, call }: Observation, writes: Write[], { tool, observations }: Subject): Issue | undefined {
  const ordinary = observations.filter((seen) => seen.probe.validity === 'valid').flatMap((seen) => seen.writes);
  const carrier = writes.find((write) => carries(write, probe, ordinary));
  const write = carrier ?? writes[0];
  // A form keeps its earlier values, and the browser leaves out those that a field does not take.
  if (!write || (!carrier && tool.kind === 'form')) return undefined;
  const message = `It sent ${describeWrite(write, call)} although ${probe.errors[0]}.`;
  const evidence = evidenceOf([write]);
  if (carrier) return { message, evidence };
  return { message, evidence: [...evidence, 'The invalid value itself is not in the request'], severity: 'warning' };
}

const succeeds = ({ call, accepted }: Observation): boolean =>
  call.status === 'completed' && outcomeOf(call) === 'ok' && accepted !== false;

function usedInBrowser(seen: Observation, { tool, observations }: Subject): Issue | undefined {
  const { probe, call, crash } = seen;
  const valid = observations.filter((each) => each.probe.validity === 'valid' && succeeds(each));
  const although = `although ${probe.errors[0]}.`;
  const stored = storedIn(seen, valid);
  if (stored && crash)
    return { message: `It wrote to ${describeStorageKey(stored)} and then crashed, ${although}`, severity: 'warning' };
  if (!succeeds(seen) || !answersAsUsual(call, valid)) return undefined;

  const evidence = [`Result: ${show(call.value, 160)}`];
  const isMissing = probe.change?.value === undefined;
  // A number in place of text harms few tools.
  const isMinor = typeof probe.change?.value === 'number' && /must be string/.test(probe.errors.join());
  if (stored) {
    const message = `It saved the input to ${describeStorageKey(stored)} ${although}`;
    return { message, evidence, severity: isMinor ? 'warning' : undefined };
  }
  const [shown, confirmed] = [shownIn(seen, valid), confirmedIn(seen, valid)];
  if (shown !== undefined) {
    const message = `It showed ${show(shown, 80)} on the page and reported success, ${although}`;
    return { message, evidence, severity: confirmed || !logsCalls(call) ? undefined : 'warning' };
  }
  const { ok, success } = isObject(call.value) ? call.value : {};
  const saysOk = ok === true || success === true;
  if (confirmed) {
    // Where any text is valid, even the answers to valid input may be refusals that quote it.
    const isClosed = probe.errors.some((error) => /must be (one of|equal|[<>])/.test(error));
    const message = `It confirmed the input in its result ${although}`;
    return { message, evidence, severity: saysOk || isClosed ? undefined : 'warning' };
  }
  if (!isMissing || !saysOk || tool.kind === 'form') return undefined;
  const fix = 'Reject the call, or remove the parameter from "required" if it has a default.';
  return { message: `It reported success ${although}`, evidence, severity: 'warning', fix };
}

export const invalidInputAccepted: Rule = {
  summary: 'A tool sends, stores, shows or confirms input that its schema forbids.',
  severity: 'error',
  fix: 'Validate the input at the start of execute and reject it there. The browser does not enforce the schema.',
  judge: eachCall((seen, subject) => {
    const { name, annotations } = subject.tool;
    if (seen.probe.validity !== 'invalid') return undefined;
    // The POST of a tool that only reads is a search, and a search for nonsense does no harm.
    const reads = annotations.readOnly || (soundsLikeReading(name) && !annotations.consequential);
    const writes = seen.writes.filter((write) => write.certain || !reads);
    if (writes.length) return sent(seen, writes, subject);
    return reads ? undefined : usedInBrowser(seen, subject);
  }),
};

import type { Observation, Subject } from '../../../explore/audit.ts';
import { onlyReads } from '../../../explore/probing/grade.ts';
import { carries, describeWrite, evidenceOf, isNumberForText } from '../../../explore/probing/writes.ts';
import type { MappedPage, PreparedTool } from '../../../explore/site-map.ts';
import { type Write, writesOf } from '../../../model/calls.ts';
import { describeStorageKey } from '../../../model/storage-changes.ts';
import { withValue } from '../../../schema/sample/slots.ts';
import { outcomeOf } from '../../../semantics/outcome.ts';
import { isObject } from '../../../util/json.ts';
import { show } from '../../../util/text.ts';
import { callEach, readersOf, tryEach } from '../experiment.ts';
import { answersAsUsual, appearsIn, confirmedIn, logsCalls, shownIn, storedIn } from '../forbidden-value.ts';
import { eachCall, type Issue, type Rule } from '../rule.ts';

/** Per tool, in the experiment. */
const MOST = { suspects: 4, readers: 3 };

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

const validCallsOf = ({ observations }: Subject): Observation[] =>
  observations.filter((seen) => seen.probe.validity === 'valid' && succeeds(seen));

function usedInBrowser(seen: Observation, subject: Subject): Issue | undefined {
  const { probe, call, crash } = seen;
  const valid = validCallsOf(subject);
  const although = `although ${probe.errors[0]}.`;
  const stored = storedIn(seen, valid);
  if (stored && crash)
    return { message: `It wrote to ${describeStorageKey(stored)} and then crashed, ${although}`, severity: 'warning' };
  if (!succeeds(seen) || !answersAsUsual(call, valid)) return undefined;

  const evidence = [`Result: ${show(call.value, 160)}`];
  const isMissing = probe.change?.value === undefined;
  if (stored) {
    const message = `It saved the input to ${describeStorageKey(stored)} ${although}`;
    return { message, evidence, severity: isMissing || isNumberForText(probe) ? 'warning' : undefined };
  }
  const { ok, success } = isObject(call.value) ? call.value : {};
  const saysOk = ok === true || success === true;
  if (isMissing) {
    const fix = 'Reject the call, or remove the parameter from "required" if it has a default.';
    const issue: Issue = { message: `It reported success ${although}`, evidence, severity: 'warning', fix };
    return saysOk && subject.tool.kind === 'script' ? issue : undefined;
  }
  // Showing a text that is too long does little harm.
  const isLength = probe.errors.every((error) => /\bcharacters?\b/.test(error));
  const [shown, confirmed] = [shownIn(seen, valid), confirmedIn(seen, valid)];
  if (shown !== undefined) {
    const message = `It showed ${show(shown, 80)} on the page and reported success, ${although}`;
    return { message, evidence, severity: !isLength && (confirmed || !logsCalls(call)) ? undefined : 'warning' };
  }
  if (!confirmed) return undefined;
  // Even the answers to valid input may be refusals that quote it, like "No olives found".
  const isOutOfRange = probe.errors.some((error) => /must be [<>]/.test(error));
  const acted = call.pageChanges !== undefined && !logsCalls(call);
  if (!acted && !saysOk && valid.some((each) => each.call.pageChanges && !logsCalls(each.call))) return undefined;
  const message = `It confirmed the input in its result ${although}`;
  return { message, evidence, severity: !isLength && (saysOk || acted || isOutOfRange) ? undefined : 'warning' };
}

const judge = eachCall((seen, subject) => {
  if (seen.probe.validity !== 'invalid') return undefined;
  // The POST of a tool that only reads is a search, and a search for nonsense does no harm.
  const reads = onlyReads(subject.tool);
  const writes = seen.writes.filter((write) => write.certain || !reads);
  if (writes.length) return sent(seen, writes, subject);
  return reads ? undefined : usedInBrowser(seen, subject);
});

/** The invalid calls that were not rejected, and so may have left something in the page's memory. */
function suspectsOf(subject: Subject): Observation[] {
  const valid = validCallsOf(subject);
  const suspects = subject.observations.filter((seen) => {
    const { probe, call, crash, writes, inconclusive } = seen;
    if (probe.validity !== 'invalid' || !probe.change || writes.length || inconclusive) return false;
    return (
      crash?.how === 'thrown' ||
      (probe.change.value !== undefined && !isNumberForText(probe) && succeeds(seen) && answersAsUsual(call, valid))
    );
  });
  return suspects
    .sort((a, b) => Number(isNumberForText(a.probe)) - Number(isNumberForText(b.probe)))
    .slice(0, MOST.suspects);
}

/** Repeats the suspects on a fresh page, and after each asks the read tools what the page now holds. */
async function findInMemory(
  { page, input, call }: PreparedTool,
  suspects: Observation[],
  readers: Subject[],
): Promise<Issue[]> {
  let before = await callEach(page, readers);
  for (const suspect of suspects) {
    const { probe } = suspect;
    const [key = ''] = probe.change?.path ?? [];
    // The rest of the input has this page's ids.
    const again = await call(withValue({ ...probe.input, ...input, [key]: null }, [key], probe.input[key]));
    const after = await callEach(page, readers);
    const [seen, although] = [
      { ...again, probe: { ...probe, input: again.call.input } },
      `although ${probe.errors[0]}.`,
    ];
    const crash = again.crash ? [`It then crashed: ${again.crash.message}`] : [];
    const at = after.findIndex((read, index) => read && before[index] && appearsIn(probe, before[index], read));
    const read = after[at];
    if (read && (again.crash || succeeds(again))) {
      const evidence = [...crash, `Afterwards ${read.toolName} returns ${show(read.value, 160)}`];
      const message = `It kept the input in the page's state ${although}`;
      return [{ message, evidence, seen, needs: readers[at], supersedes: true }];
    }
    if (again.crash?.how !== 'thrown') {
      before = after;
      continue;
    }
    const next = await call();
    if (next.crash?.how === 'thrown' && !next.inconclusive) {
      const evidence = [...crash, `Afterwards valid input crashes too: ${show(input, 100)}`];
      return [{ message: `It used the input and left the page broken, ${although}`, evidence, seen, supersedes: true }];
    }
    before = await callEach(page, readers);
  }
  return [];
}

function experiment(page: MappedPage): Promise<Issue[]> {
  const proven = judge(page).flatMap(({ subject, severity }) => (severity ? [] : [subject]));
  const readers = readersOf(page.subjects).slice(0, MOST.readers);
  const suspected = page.subjects.filter((subject) => {
    const { tool, recipe } = subject;
    // With a blocked write in it, a valid call says nothing of the page's state.
    const isLocal = recipe && !writesOf(recipe.step.call.effects).length && tool.kind === 'script';
    if (!isLocal || onlyReads(tool) || proven.includes(subject)) return false;
    return suspectsOf(subject).some(({ crash }) => crash || readers.length);
  });
  return tryEach('What invalid input leaves in memory', page, suspected, (prepared, subject) =>
    findInMemory(prepared, suspectsOf(subject), readers),
  );
}

export const invalidInputAccepted: Rule = {
  summary: 'A tool sends, stores, shows or confirms input that its schema forbids.',
  severity: 'error',
  fix: 'Validate the input at the start of execute and reject it there. The browser does not enforce the schema.',
  judge,
  experiment,
};

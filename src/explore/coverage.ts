// How far a tool was tested, and what its probes could not show.
import { listOf, plural, show } from '../util/text.ts';
import type { Coverage, Observation, Subject } from './audit.ts';
import { GRADE } from './probing/grade.ts';
import type { Attempt } from './probing/interpret.ts';
import type { ToolProbe } from './probing/probe-tool.ts';

const inputsFix = (tool: string): string => `Add input that it accepts under check.tools.${tool}.inputs in the config.`;
const STATE_FIX = 'Add a state in which it works under "states" in the config.';

export const coverageText = ({ reason, fix }: Coverage): string => [reason, fix].filter(Boolean).join(' ');

function whyPartial({ tool, observations }: Subject, probe: ToolProbe, best: Attempt): Omit<Coverage, 'level'> {
  const { call, crash, inconclusive } = probe.attempts.interpret(best);
  const fix = Object.keys(tool.inputSchema.properties ?? {}).length ? inputsFix(tool.name) : STATE_FIX;
  const untested =
    inconclusive ?? observations.find((seen) => seen.inconclusive && seen.probe.validity !== 'invalid')?.inconclusive;
  const answer = show(call.error ?? call.value, 100);
  if (untested) return { reason: untested };
  if (call.status === 'awaiting_user')
    return { reason: 'Its form waits for the user, and could not be submitted.', fix };
  if (call.status === 'timed_out') return { reason: 'It did not answer.', fix: 'If it is only slow, raise --timeout.' };
  // No other input would help.
  if (call.status === 'canceled') return { reason: `Its calls were canceled before it answered: ${answer}.` };
  if (crash || call.returned || call.status === 'interrupted')
    return { reason: `No valid input got an answer. First error: ${answer}.`, fix };
  const refusal =
    probe.grade === GRADE.indistinct
      ? `Every input got the same answer as a made-up value, and changed nothing: ${answer}.`
      : `Every generated input was rejected. First answer: ${answer}.`;
  const scripts = best.stage.missingScripts();
  const cause = scripts.length ? ` The page could not load ${listOf(scripts, 3)}, which may be the cause.` : '';
  return { reason: refusal + cause, fix };
}

/** What is left untested of a tool that was called, whatever its coverage. */
function remainingGaps(observations: Observation[], probe: ToolProbe, pageOrigin: string): (string | false)[] {
  const valid = observations.filter((seen) => seen.probe.validity !== 'invalid');
  const wrote = valid.some(({ writes }) => writes.length);
  return [
    valid.find(({ inconclusive, writes }) => inconclusive && !writes.length)?.inconclusive ?? false,
    valid[0]?.probe.validity === 'unchecked' &&
      'Its schema cannot be applied in full, so no input is known to be valid.',
    wrote && 'Its write was blocked, so its handling of the response was not tested.',
    observations.some(({ call, probe: { kind } }) => kind === 'markup' && call.origin !== pageOrigin) &&
      'Its frame is cross-origin, so it was not searched for injected markup.',
    probe.unsent > 0 && `It is slow, so ${plural(probe.unsent, 'probe was', 'probes were')} skipped.`,
    probe.error?.message ?? false,
  ];
}

/** Fills in what the probes of a tool have shown. */
export function conclude(subject: Subject, probe: ToolProbe, pageOrigin: string): void {
  const { attempts } = probe;
  const best = attempts.best();
  subject.durationMs = probe.durationMs;
  subject.observations = attempts.all.map((attempt) => ({
    ...attempts.interpret(attempt),
    accepted: attempts.grade(attempt) >= GRADE.empty,
  }));
  if (!best) {
    const noInput = {
      reason: 'No input could be generated that its schema allows.',
      fix: inputsFix(subject.tool.name),
    };
    subject.coverage = { level: 'none', ...(probe.error ? { reason: probe.error.message, fix: STATE_FIX } : noInput) };
  } else if (probe.grade < GRADE.empty) subject.coverage = { level: 'partial', ...whyPartial(subject, probe, best) };
  else {
    const { setup, bindings, call, submitted, confirmed } = best;
    subject.coverage = { level: 'exercised' };
    subject.recipe = {
      setup,
      step: { tool: subject.tool, input: best.probe.input, bindings, call, submitted, confirmed },
    };
  }
  const others = remainingGaps(subject.observations, probe, pageOrigin).filter(
    (gap) => gap !== subject.coverage.reason,
  );
  subject.gaps = [coverageText(subject.coverage), ...others].filter((gap): gap is string => Boolean(gap));
}

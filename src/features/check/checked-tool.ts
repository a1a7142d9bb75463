import type { Observation, Subject } from '../../explore/audit.ts';
import { describeWrite } from '../../explore/probing/writes.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { outputChars } from '../../model/output-size.ts';
import type { Redactor } from '../../semantics/redact.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { show } from '../../util/text.ts';
import type { CheckedCall, CheckedTool } from './result.ts';

const PREVIEW_CHARS = 300;

/** Redacted before it is cut, since half a secret would no longer be recognised. */
function preview<T extends Json>(value: T, redactor: Redactor): T | string {
  const chars = outputChars(value);
  if (chars > LIMITS.storedValueChars) return `(${chars} characters)`;
  const isShort = JSON.stringify(value).length <= PREVIEW_CHARS;
  return isShort ? value : show(redactor.value(value), PREVIEW_CHARS);
}

function checkedCall({ probe, call, writes, accepted = false, setup }: Observation, redactor: Redactor): CheckedCall {
  const input = Object.entries(probe.input).map(([name, value]) => [name, preview(value, redactor)]);
  return {
    kind: probe.kind,
    ...(setup.length > 0 && { after: setup.map(({ tool }) => tool.name) }),
    input: Object.fromEntries(input) as JsonObject,
    status: call.status,
    outcome: call.outcome,
    accepted,
    value: preview(call.value, redactor),
    ...(call.error && { error: preview(call.error, redactor) }),
    ...(writes.length > 0 && { writes: writes.slice(0, 5).map((write) => describeWrite(write, call)) }),
  };
}

export function checkedTool(subject: Subject, page: MappedPage, redactor: Redactor): CheckedTool {
  const { tool, observations, durationMs, after, coverage, recipe } = subject;
  return {
    name: tool.name,
    url: page.name,
    state: page.state,
    coverage: coverage.level,
    reason: coverage.reason,
    fix: coverage.fix,
    calls: observations.length,
    durationMs,
    ...(after.length && { after: after.map((step) => step.tool.name) }),
    recipe: recipe && [...recipe.setup, recipe.step].map(({ tool: { name }, input }) => ({ tool: name, input })),
    probes: observations.map((seen) => checkedCall(seen, redactor)),
  };
}

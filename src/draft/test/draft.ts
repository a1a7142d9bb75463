// Drafts one test from calls and clicks that a person has made. It needs no browser and writes no file.

import { writesOf } from '../../model/calls.ts';
import type { CallRecord, Tool } from '../../model/records.ts';
import { originOf } from '../../model/routes.ts';
import type { UserAction } from '../../model/user-action.ts';
import { storedUrl, withoutSecrets } from '../../runtime/origins.ts';
import { checkAgainstSchema } from '../../schema/validate.ts';
import { isRefusal, outcomeOf } from '../../semantics/outcome.ts';
import type { Redactor } from '../../semantics/redact.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { listOf } from '../../util/text.ts';
import { Binder } from '../binder.ts';
import { callStep, literal, withoutUnusedNames } from '../syntax.ts';
import { takeName } from '../values.ts';
import { type ExpectationContext, expectedPage, expectedValue } from './expectation.ts';
import { TestSyntax } from './syntax.ts';

interface Placed {
  /** The page's URL as it began. */
  url: string;
  /** The page got there in a way that no step repeats. */
  needsGoto: boolean;
  /** How many `confirm` and `prompt` dialogs it accepted. */
  accepted: number;
}

export interface RecordedCall extends Placed {
  call: CallRecord;
  tool: Tool;
  /** The answers to other calls with the same input. */
  others: Json[];
  /** Another frame offers the same name. */
  ambiguous: boolean;
  /** Set if it stopped to wait for a person, with how often it had written by then. */
  waited?: { writes: number };
  /** How many of the following steps came before its end. */
  spans: number;
}

export interface RecordedAction extends Placed {
  action: UserAction | { goto: string } | { reload: true };
}

export type RecordedStep = RecordedCall | RecordedAction;

interface TestDraft {
  steps: JsonObject[];
  /** What the reader should know before trusting the test. */
  notes: string[];
  /** The environment variables that a run needs. */
  variables: string[];
}

class Drafter {
  readonly steps: JsonObject[] = [];
  readonly notes: string[] = [];
  readonly syntax: TestSyntax = new TestSyntax(this.notes);
  readonly #binder: Binder;
  readonly #names = new Set(['key', 'env', '__proto__']);
  readonly #redactor: Redactor;
  readonly #origin: string;
  readonly #context: ExpectationContext;

  constructor(redactor: Redactor, origin: string, pins: boolean) {
    this.#redactor = redactor;
    this.#origin = origin;
    this.#binder = new Binder(this.syntax, redactor, this.notes);
    this.#context = { redactor, binder: this.#binder, pins, created: false, wrote: false };
  }

  prepare({ url, needsGoto, accepted }: RecordedStep): void {
    if (needsGoto) this.action({ goto: url });
    for (let count = 0; count < accepted; count++) this.steps.push({ dialog: 'accept' });
  }

  action(action: RecordedAction['action']): void {
    if ('goto' in action) {
      const stored = storedUrl(this.#redactor.text(action.goto), this.#origin);
      this.steps.push({ goto: this.#binder.url(withoutSecrets(stored, this.#redactor)) });
    } else if ('fill' in action) {
      const field = action.fill.match(/[a-z][\w-]*/gi)?.at(-1) ?? '';
      const value =
        action.value === undefined
          ? this.syntax.secret({ value: null, field, label: field })
          : this.#binder.typed(action.value, field);
      this.steps.push({ fill: literal(action.fill), value });
    } else this.steps.push(literal(action as JsonObject));
    this.#context.wrote ||= 'click' in action || 'press' in action;
  }

  /** Returns what adds the call's end, if that is a step of its own. */
  call(recorded: RecordedCall): (() => void) | undefined {
    const { call, tool, waited, spans, ambiguous } = recorded;
    const name = takeName(tool.name, this.#names);
    const step: JsonObject = {
      ...callStep(tool, this.#binder.input(tool, call.input)),
      ...(ambiguous && { frame: tool.origin === this.#origin ? '/' : tool.origin }),
      ...(checkAgainstSchema(call.input, tool.inputSchema).kind === 'invalid' && { validate: false }),
      as: name,
    };
    this.steps.push(step);
    const isCanceled = call.status === 'canceled';
    if (waited) step.expect = { status: 'awaiting_user', writes: waited.writes };
    if (call.status === 'awaiting_user') return undefined;
    if (waited && !spans && !isCanceled) {
      this.notes.push(`${tool.name} was finished outside the live view, so the test only checks that it waits.`);
      return undefined;
    }
    if (!spans && !isCanceled) {
      step.expect = this.#expect(recorded, name);
      return undefined;
    }
    if (!waited) step.wait = false;
    return () => this.steps.push(isCanceled ? { cancel: name } : { await: name, expect: this.#expect(recorded, name) });
  }

  #expect({ call, tool, others }: RecordedCall, name: string): JsonObject {
    const writes = writesOf(call.effects).length;
    this.#context.wrote ||= writes > 0;
    this.#context.created ||= this.#context.wrote || !tool.annotations.readOnly;
    const expect: JsonObject = call.status === 'completed' ? {} : { status: call.status };
    if (call.status === 'completed' && isRefusal(call)) expect.outcome = outcomeOf(call);
    if (call.status === 'completed' || call.status === 'refused') {
      const { pattern, says } = expectedValue([call.value, ...others], this.#context);
      expect.value = pattern;
      if (this.#context.pins && says) this.notes.push(`${name}: checks ${says}.`);
      this.#binder.addResult(name, call.value);
    } else
      this.notes.push(`${name} ended as ${call.status}, and the test expects just that. Change it if that is a bug.`);
    if (call.outputErrors)
      this.notes.push(`${name} breaks its own outputSchema, so the test fails until that is fixed.`);
    if (writes) this.notes.push(`${name} writes, and will again on every run.`);
    return call.effectsOmitted ? expect : { ...expect, writes, ...expectedPage(call, this.#redactor) };
  }
}

/** With `pins`, answers must keep the values that look steady; without, only their types. */
export function draftTest(
  recording: RecordedStep[],
  { redactor, pins }: { redactor: Redactor; pins: boolean },
): TestDraft {
  const drafter = new Drafter(redactor, originOf(recording[0]?.url ?? ''), pins);
  const endings: { after: number; end(): void }[] = [];
  for (const [at, recorded] of recording.entries()) {
    drafter.prepare(recorded);
    const end = 'call' in recorded ? drafter.call(recorded) : void drafter.action(recorded.action);
    if (end && 'call' in recorded) endings.push({ after: at + recorded.spans, end });
    for (const ending of endings) if (ending.after === at) ending.end();
  }
  const variables = [...drafter.syntax.variables];
  const notes = [
    ...(variables.length ? [`Secrets are not in the file. Set ${listOf(variables)} before a run.`] : []),
    ...drafter.notes,
    pins
      ? 'Loosen any value that changes from run to run. Of a list one element is checked, of an object ten fields.'
      : 'Of the answers, only the types are checked.',
  ];
  return { steps: withoutUnusedNames(drafter.steps), notes: [...new Set(notes)], variables };
}

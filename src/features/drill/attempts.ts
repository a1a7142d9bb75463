// The two ways to ask for a record: an agent calls the tool, a person presses the button.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '../../browser/types.ts';
import type { CallRecord, Effect } from '../../model/records.ts';
import { resolveText, type Scope } from '../../model/references.ts';
import { exitCodeOf } from '../../model/step-result.ts';
import { runSteps } from '../../runtime/steps/run.ts';
import type { StepOptions } from '../../runtime/steps/runner.ts';
import { ignore } from '../../util/async.ts';
import { messageOf, ProofError, personError, usageError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { show } from '../../util/text.ts';
import { answerOfCall, judgeAnswer, quoted } from './answer.ts';
import type { RequestRecorder } from './request-recorder.ts';
import type { Timeline } from './timeline.ts';
import type { Answer, DrillContext } from './types.ts';

/** Where pages tell a person how something went. */
const LIVE_REGIONS = '[role=alert], [role=status], [aria-live], output';
const POLL_MS = 25;

/** What an attempt needs of its scenario. */
interface AttemptContext {
  drill: DrillContext;
  page: Page;
  recorder: RequestRecorder;
  timeline: Timeline;
  scope: Scope;
  shownBefore: string[] | undefined;
  stepOptions(): StepOptions;
}

/** An attempt that has been made, and may still be unanswered. */
export interface Pending {
  answer: Promise<Answer>;
  /** True once the tool has answered, which is before `answer` has its late effects. */
  answered?(): boolean;
  cancel?(): Promise<unknown>;
}

async function click(context: AttemptContext, timeout: number | undefined): Promise<Effect[]> {
  const { settings, locate } = context.drill;
  const list = { steps: [{ click: settings.button ?? '', timeout }], locate: () => locate(['button']) };
  const { failure, steps } = await runSteps(context.page, list, context.stepOptions());
  if (failure) throw new ProofError(failure.code, failure.message, exitCodeOf(failure));
  return steps[0]?.effects ?? [];
}

/** Whether the newest write since `from` was a form post that we broke. */
function lostPage({ recorder }: AttemptContext, from: number): boolean {
  const last = recorder.writes.slice(from).at(-1);
  return Boolean(last?.broken && last.request.navigation);
}

/** The tool has answered and written nothing, so from here on the attempt is a person's. */
async function confirm(context: AttemptContext, prepared: CallRecord, clickTimeoutMs?: number): Promise<Pending> {
  const { drill, timeline } = context;
  const { tool, button, identity } = drill.settings;
  timeline.calls.push(prepared);
  if (!identity) {
    const advice = `Set ${drill.nameOf('identity')} to the selector that shows the record after the press.`;
    throw usageError('usage', `${tool} only prepares, and a button gives no answer. ${advice}`);
  }
  drill.confirms = true;
  context.shownBefore ??= await shownIdentities(context);
  timeline.add('action', `press ${button} to confirm`);
  return pressButton(context, clickTimeoutMs);
}

export async function callTool(context: AttemptContext, input: JsonObject, clickTimeoutMs?: number): Promise<Pending> {
  const { drill, page, recorder, timeline } = context;
  const { tool = '', button } = drill.settings;
  const { timeoutMs, waitMs } = drill.options;
  const from = recorder.writes.length;
  const call = await page.start(tool, input, { timeoutMs, waitMs });
  const prepared = button ? await call.result({ timeoutMs }) : undefined;
  if (prepared?.status === 'awaiting_user') await click(context, clickTimeoutMs);
  else if (prepared?.outcome === 'needs_confirmation') return confirm(context, prepared, clickTimeoutMs);
  const answer = call.result({ timeoutMs, throughUser: Boolean(button) }).then((record) => {
    timeline.calls.push(record);
    if (record.status !== 'awaiting_user' || button) return answerOfCall(record, drill, lostPage(context, from));
    const advice = `Name the button that submits it with ${drill.nameOf('button')}.`;
    throw personError('webmcp_awaiting_user', `${tool} filled its form and waits for a person. ${advice}`);
  });
  return {
    answer,
    answered: () => !/^(pending|awaiting_user)$/.test(call.record().status),
    cancel: () => call.cancel().catch(ignore),
  };
}

async function visibleTexts(context: AttemptContext, written: string): Promise<string[]> {
  const selector = resolveText(written, context.scope);
  const elements = (await context.page.playwright()).locator(selector).filter({ visible: true });
  try {
    return (await elements.allInnerTexts()).map((text) => text.trim()).filter(Boolean);
  } catch (error) {
    // A page that is being replaced shows nothing.
    if (!/selector|parsing|Unknown engine/i.test(messageOf(error).split('\n')[0] ?? '')) return [];
    throw usageError('invalid_selector', `${show(selector)} is not a valid selector.`);
  }
}

/** The identities that the page shows. */
export function shownIdentities(context: AttemptContext): Promise<string[]> {
  return visibleTexts(context, context.drill.settings.identity ?? '');
}

/** What the page tells the person now. An identity that was there before the first press is somebody else's. */
export async function readPage(context: AttemptContext, alerts: string[] = []): Promise<Answer> {
  const identity = (await shownIdentities(context)).find((shown) => !context.shownBefore?.includes(shown));
  const value = [...alerts, ...(await visibleTexts(context, context.drill.settings.outcome ?? LIVE_REGIONS))].join(' ');
  const quote = value || identity ? quoted(value || (identity ?? ''), context.drill) : 'nothing';
  return judgeAnswer({ value, identity, quote }, context.drill);
}

export async function pressButton(context: AttemptContext, clickTimeoutMs?: number): Promise<Pending> {
  const { drill, recorder } = context;
  const from = recorder.writes.length;
  const effects = await click(context, clickTimeoutMs);
  const alerts = effects.flatMap((effect) =>
    effect.kind === 'dialog' && effect.type === 'alert' ? effect.message : [],
  );
  const { waitMs = DEFAULTS.waitMs } = drill.options;

  // Nothing tells when a page has finished answering, so it gets twice as long as it took undisturbed.
  const watch = async (): Promise<Answer> => {
    await recorder.settled(from, drill.timeoutMs);
    if (lostPage(context, from)) return judgeAnswer({ value: null, silent: true, quote: 'an error page' }, drill);
    const deadline = performance.now() + (drill.baseline ? 2 * drill.baseline.attemptMs : waitMs);
    for (;;) {
      const answer = await readPage(context, alerts);
      if (answer.kind === 'definite' || performance.now() > deadline || !context.page.alive) return answer;
      await sleep(POLL_MS);
    }
  };
  return { answer: watch() };
}

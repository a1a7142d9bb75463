// The two ways to ask for a booking: an agent calls the tool, a person presses the button.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '../../browser/types.ts';
import type { Effect } from '../../model/records.ts';
import { resolveText, type Scope } from '../../model/references.ts';
import { exitCodeOf } from '../../model/step-result.ts';
import { runSteps } from '../../runtime/steps/run.ts';
import type { StepOptions } from '../../runtime/steps/runner.ts';
import { ignore } from '../../util/async.ts';
import { messageOf, ProofError, personError, usageError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { show } from '../../util/text.ts';
import { answerOfCall, judgeAnswer, quote } from './answer.ts';
import type { RequestRecorder } from './request-recorder.ts';
import type { Timeline } from './timeline.ts';
import type { Answer, DrillContext } from './types.ts';

/** Where pages tell a person how something went. */
const LIVE_REGIONS = '[role=alert], [role=status], [aria-live], output';
const LOOK_EVERY_MS = 25;

/** What an attempt needs of its scenario. */
interface AttemptContext {
  course: DrillContext;
  page: Page;
  wire: RequestRecorder;
  timeline: Timeline;
  scope: Scope;
  shownBefore: string[];
  stepOptions(): StepOptions;
}

/** An attempt that has been made, and may still be unanswered. */
export interface Pending {
  answer: Promise<Answer>;
  /** True once the tool has answered, which is before `answer` has its late effects. */
  answered?(): boolean;
  cancel?(): Promise<unknown>;
}

async function click(scene: AttemptContext, timeout: number | undefined): Promise<Effect[]> {
  const { settings, locate } = scene.course;
  const list = { steps: [{ click: settings.button ?? '', timeout }], locate: () => locate(['button']) };
  const { failure, steps } = await runSteps(scene.page, list, scene.stepOptions());
  if (failure) throw new ProofError(failure.code, failure.message, exitCodeOf(failure));
  return steps[0]?.effects ?? [];
}

/** Whether the newest write since `from` was a form post that we broke. */
function lostPage({ wire }: AttemptContext, from: number): boolean {
  const last = wire.writes.slice(from).at(-1);
  return Boolean(last?.broken && last.request.navigation);
}

export async function callTool(scene: AttemptContext, input: JsonObject, patienceMs?: number): Promise<Pending> {
  const { course, page, wire, timeline } = scene;
  const { tool = '', button } = course.settings;
  const { timeoutMs, waitMs } = course.options;
  const from = wire.writes.length;
  const call = await page.start(tool, input, { timeoutMs, waitMs });
  if (button && (await call.result({ timeoutMs })).status === 'awaiting_user') await click(scene, patienceMs);
  const answer = call.result({ timeoutMs, throughUser: Boolean(button) }).then((record) => {
    timeline.calls.push(record);
    if (record.status !== 'awaiting_user' || button) return answerOfCall(record, course, lostPage(scene, from));
    const advice = `Name the button that submits it with ${course.nameOf('button')}.`;
    throw personError('webmcp_awaiting_user', `${tool} filled its form and waits for a person. ${advice}`);
  });
  return {
    answer,
    answered: () => !/^(pending|awaiting_user)$/.test(call.record().status),
    cancel: () => call.cancel().catch(ignore),
  };
}

async function visibleTexts(scene: AttemptContext, written: string): Promise<string[]> {
  const selector = resolveText(written, scene.scope);
  const elements = (await scene.page.playwright()).locator(selector).filter({ visible: true });
  try {
    return (await elements.allInnerTexts()).map((text) => text.trim()).filter(Boolean);
  } catch (error) {
    // A page that is being replaced shows nothing.
    if (!/selector|parsing|Unknown engine/i.test(messageOf(error).split('\n')[0] ?? '')) return [];
    throw usageError('invalid_selector', `${show(selector)} is not a valid selector.`);
  }
}

/** The identities that the page shows. */
export function shownIdentities(scene: AttemptContext): Promise<string[]> {
  return visibleTexts(scene, scene.course.settings.identity ?? '');
}

/** What the page tells the person now. An identity that was there before the first press is somebody else's. */
export async function readPage(scene: AttemptContext, alerts: string[] = []): Promise<Answer> {
  const identity = (await shownIdentities(scene)).find((shown) => !scene.shownBefore.includes(shown));
  const value = [...alerts, ...(await visibleTexts(scene, scene.course.settings.outcome ?? LIVE_REGIONS))].join(' ');
  const words = value || identity ? quote(value || (identity ?? ''), scene.course) : 'nothing';
  return judgeAnswer({ value, identity, words }, scene.course);
}

export async function pressButton(scene: AttemptContext, patienceMs?: number): Promise<Pending> {
  const { course, wire } = scene;
  const from = wire.writes.length;
  const effects = await click(scene, patienceMs);
  const alerts = effects.flatMap((effect) =>
    effect.kind === 'dialog' && effect.type === 'alert' ? effect.message : [],
  );
  const { timeoutMs = DEFAULTS.timeoutMs, waitMs = DEFAULTS.waitMs } = course.options;

  // Nothing tells when a page has finished answering, so it gets twice as long as it took undisturbed.
  const watch = async (): Promise<Answer> => {
    await wire.changed.until(() => wire.writes.slice(from).every(({ reply, broken }) => reply || broken), timeoutMs);
    if (lostPage(scene, from)) return judgeAnswer({ value: null, silent: true, words: 'an error page' }, course);
    const deadline = performance.now() + (course.lesson ? 2 * course.lesson.attemptMs : waitMs);
    for (;;) {
      const answer = await readPage(scene, alerts);
      if (answer.kind === 'definite' || performance.now() > deadline || !scene.page.alive) return answer;
      await sleep(LOOK_EVERY_MS);
    }
  };
  return { answer: watch() };
}

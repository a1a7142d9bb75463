import type { Page } from '../../../browser/types.ts';
import type { Observation, Subject } from '../../../explore/audit.ts';
import type { PreparedTool } from '../../../explore/site-map.ts';
import { describeEffect, type Write, writesOf } from '../../../model/calls.ts';
import { deferred, ignore } from '../../../util/async.ts';
import { environmentError } from '../../../util/errors.ts';
import { tryEach } from '../experiment.ts';
import type { Issue, Rule } from '../rule.ts';

/** Nobody can cancel a call that writes sooner, unless it waits for the network first. */
const SLOW_MS = 100;
const MARGIN_MS = 1_000;

/** The first write of a call, if the tool waited before it and had not yet answered. */
function delayedWrite({ probe, call, confirmed, writes: [write] }: Observation): Write | undefined {
  if (probe.validity !== 'valid' || confirmed || !write || write.atMs > call.durationMs + SLOW_MS) return undefined;
  const before = call.effects.slice(0, Math.max(0, call.effects.indexOf(write)));
  const readFirst = before.some((effect) => effect.kind === 'request' && effect.via !== 'resource' && !effect.write);
  return readFirst || write.atMs >= SLOW_MS ? write : undefined;
}

function slowCall({ tool, observations }: Subject): Write | undefined {
  return tool.kind === 'script' ? observations.map(delayedWrite).find(Boolean) : undefined;
}

/** Resolves once the page has handled all that was sent to it, and we have heard what it did meanwhile. */
const roundTrip = (page: Page): Promise<unknown> =>
  page.evaluate(`new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => done();
    port2.postMessage(0);
  })`);

async function cancelEarly({ page, tool, input }: PreparedTool, subject: Subject): Promise<Issue[]> {
  const usual = slowCall(subject) as Write;
  if (!(await page.evaluate("'ontoolcancel' in ModelContext.prototype"))) {
    throw environmentError('webmcp_unsupported', 'This browser does not tell a tool that its call was canceled.');
  }
  const writes: Write[] = [];
  page.events.on((event) => event.type === 'effect' && writes.push(...writesOf([event.effect])));
  // Reads wait for the cancellation, so a tool that reads first is still running however fast the server is.
  const canceled = deferred();
  await page.intercept(() => canceled.promise.then(() => 'send'));
  // Any other write may be the tool's clean-up, such as releasing a seat.
  const isUsual = ({ fingerprint }: Write): boolean => fingerprint === usual.fingerprint;
  try {
    const call = await page.start(tool.name, input, { frameId: tool.frameId, validate: false });
    await roundTrip(page);
    if (call.record().status !== 'pending') return [];
    const ending = call.cancel().catch(ignore);
    await roundTrip(page);
    if (writes.some(isUsual)) return [];
    canceled.resolve();
    await page.events.until(() => writes.some(isUsual), usual.atMs + MARGIN_MS);
    const write = writes.find(isUsual);
    if (!write || (await ending)?.status !== 'canceled') return [];
    return [
      {
        message: 'The call was canceled before it wrote, and it then started its write all the same.',
        evidence: [`After the cancellation: ${describeEffect(write)}`],
        severity: tool.annotations.consequential ? 'error' : undefined,
      },
    ];
  } finally {
    canceled.resolve();
  }
}

export const writeAfterCancel: Rule = {
  summary: 'A canceled call still starts a write.',
  severity: 'warning',
  fix: "Take the signal in execute(input, { signal }), and pass it to fetch() or call signal.throwIfAborted() before the write. If your framework's hook drops that argument, register this tool directly.",
  experiment: (page) => tryEach('Canceling a call', page, page.subjects.filter(slowCall), cancelEarly),
};

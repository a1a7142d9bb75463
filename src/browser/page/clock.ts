// Shows a page another time zone and another time. Timers keep their speed.
import type { Clock } from '../types.ts';
import type { Parts } from './parts.ts';

const shiftedDate = (offsetMs: number): string => `{
  const Real = Date;
  const now = () => Real.now() + ${offsetMs};
  globalThis.Date = new Proxy(Real, {
    construct: (_, args, target) => Reflect.construct(Real, args.length ? args : [now()], target),
    apply: () => String(new Real(now())),
    get: (_, key) => (key === 'now' ? now : Real[key]),
  });
}`;

export async function emulateClock({ session }: Parts, { timeZone, offsetMs }: Clock): Promise<void> {
  await session.send('Emulation.setTimezoneOverride', { timezoneId: timeZone });
  if (offsetMs) await session.send('Page.addScriptToEvaluateOnNewDocument', { source: shiftedDate(offsetMs) });
}

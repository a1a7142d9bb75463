// References such as `${today+7}` and `${monday+2}`, for input that must not lie in the past next month.

const NAME = /^(today|monday)([+-]\d{1,4})?$/;

export const isRelativeDate = (name: string): boolean => NAME.test(name);

/** Days from `now` to the next Monday, from 1 to 7. */
export const daysToMonday = (now: Date): number => 7 - ((now.getDay() + 6) % 7);

/** The day that `name` stands for in the local time zone, as YYYY-MM-DD. Undefined for any other name. */
export function relativeDate(name: string, now: Date = new Date()): string | undefined {
  const [, anchor, offset = 0] = NAME.exec(name) ?? [];
  if (!anchor) return undefined;
  const day = now.getDate() + Number(offset) + (anchor === 'monday' ? daysToMonday(now) : 0);
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), day)).toISOString().slice(0, 10);
}

import type { Json } from '../../util/json.ts';

// An unknown element and an unknown attribute do nothing in a page, and every sanitiser takes them out.
const MARK = /<(x-wp\d+)>/g;

/** Texts that leave an element or an attribute named `x-wpN` in a page that takes them as HTML. The longest first. */
export function markupTexts(number: number): string[] {
  const mark = `x-wp${number}`;
  return [`<${mark}></${mark}>" ${mark}="' ${mark}='`, `"><${mark}>`, `<${mark}>`];
}

/** The names of the marks in an input. */
export function marksIn(input: Json): string[] {
  return [...new Set([...JSON.stringify(input).matchAll(MARK)].map(([, mark]) => mark as string))];
}

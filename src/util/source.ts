import { printable } from './text.ts';

/** A place in a user's file, with the lines that lead up to it, so that a report needs nothing else to show it. */
export interface SourceLocation {
  file: string;
  line: number;
  column: number;
  /** How many characters to underline. */
  length: number;
  /** The lines that end with `line`. */
  excerpt: string[];
}

export function formatLocation({ file, line, column }: SourceLocation): string {
  return `${file}:${line}:${column}`;
}

const WIDTH = 120;

/** The excerpt with line numbers and a caret under the place, as a compiler shows it. */
export function codeFrame({ line, column, length, excerpt }: SourceLocation): string {
  // In a very long line, show the part around the place.
  const from = column > WIDTH - 20 ? column - 40 : 0;
  const gutter = String(line).length + 1;
  const clean = (text: string): string => printable(text).replaceAll('\t', ' ');
  const rows = excerpt.map((text, index) => {
    const number = String(line - excerpt.length + 1 + index).padStart(gutter);
    return `${number} | ${clean(text.slice(from, from + WIDTH))}`.trimEnd();
  });
  const before = clean((excerpt.at(-1) ?? '').slice(from, column - 1)).length;
  const carets = '^'.repeat(Math.max(1, Math.min(length, WIDTH - before)));
  return [...rows, `${' '.repeat(gutter)} | ${' '.repeat(before)}${carets}`].join('\n');
}

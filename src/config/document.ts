import type { Path } from '../model/path.ts';
import { type ProofError, usageError } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { codeFrame, formatLocation, type SourceLocation } from '../util/source.ts';

/** Offsets into the text: the start, and the end just past it. */
export type Span = [start: number, end: number];

export type Locate = (path: Path) => SourceLocation;

/** A user's file: its value, and the way back from any part of that value to its line. */
export interface Document {
  /** As messages show it. */
  name: string;
  value: Json;
  /** The place of the value at `path` with its key, or of the nearest parent that exists. */
  locate(path: Path): SourceLocation;
}

/** Turns offsets in one text into locations. */
export function locator(name: string, text: string): (span: Span) => SourceLocation {
  let starts: number[] | undefined;
  return ([start, end]) => {
    starts ??= [0, ...[...text.matchAll(/\n/g)].map((match) => match.index + 1)];
    const lineStarts = starts;
    let [row, above] = [0, lineStarts.length];
    while (above - row > 1) {
      const middle = (row + above) >> 1;
      if ((lineStarts[middle] ?? 0) <= start) row = middle;
      else above = middle;
    }
    const lineAt = (index: number): string =>
      text.slice(lineStarts[index], (lineStarts[index + 1] ?? text.length + 1) - 1);
    const column = start - (lineStarts[row] ?? 0);
    const line = lineAt(row);
    // A minified file is one huge line, which no run file should carry for each failure.
    const excerpt = column > 2_000 ? [] : [...(row ? [lineAt(row - 1).slice(0, 2_200)] : []), line.slice(0, 2_200)];
    const length = line.slice(column, column + end - start).trimEnd().length;
    return { file: name, line: row + 1, column: column + 1, length, excerpt };
  };
}

/** An exit-2 error that points at a place in a file. */
export function errorAt(location: SourceLocation, message: string, code = 'invalid_file'): ProofError {
  const frame = location.excerpt.length ? `\n\n${codeFrame(location)}` : '';
  const { file, line, column } = location;
  return usageError(code, `${formatLocation(location)}: ${message}${frame}`, { file, line, column });
}

/** What came along when text was copied from a chat or a web page, if that explains a syntax error in these lines. */
export function pasteProblem({ excerpt }: SourceLocation): string | undefined {
  const line = excerpt.at(-1) ?? '';
  if (line.startsWith('```')) return 'This is a Markdown fence. Remove the lines with ```.';
  return /(^ *|:)\u00a0/.test(line) ? 'This line has a no-break space. Type a plain space in its place.' : undefined;
}

/** Why a number as written would not survive being read, if so. */
export function numberProblem(written: string): string | undefined {
  if (/^[-+]?\d+$/.test(written) && !Number.isSafeInteger(Number(written))) {
    return `${written} has too many digits to stay exact as a number. Put it in quotes.`;
  }
  if (/^[-+]?0\d+$/.test(written)) {
    return `${written} could be the number ${Number(written)} or text. Drop the leading zero, or put it in quotes.`;
  }
  return undefined;
}

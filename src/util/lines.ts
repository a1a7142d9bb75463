/** Splits text that arrives in pieces at `\n`. Newer releases of readline also split at U+2028, which JSON may hold. */
export class LineSplitter {
  /** The line that has not ended yet. */
  rest = '';

  /** The lines that this piece completes. */
  push(piece: string): string[] {
    const lines = piece.split('\n');
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? '';
    return lines;
  }
}

import type { VNode } from 'preact';
import type { Failure } from '../../model/step-result.ts';
import type { SourceLocation } from '../../util/source.ts';

const piecesOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+|./gsu) ?? [];

/** The text, with the part marked that lies between what it shares with `other` at both ends. */
function Marked({ text, other }: { text: string; other: string }): VNode {
  const [own, theirs] = [piecesOf(text), piecesOf(other)];
  const most = Math.min(own.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && own[start] === theirs[start]) start++;
  while (end < most - start && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  return (
    <pre>
      {own.slice(0, start).join('')}
      {own.length > start + end && <mark>{own.slice(start, own.length - end).join('')}</mark>}
      {own.slice(own.length - end).join('')}
    </pre>
  );
}

export function Diff({ expected = '', actual }: Failure): VNode {
  const found = JSON.stringify(actual) ?? 'nothing';
  return (
    <div class="diff">
      <div class="passed">
        <span>Expected</span>
        <Marked text={expected} other={found} />
      </div>
      <div class="failed">
        <span>Actual</span>
        <Marked text={found} other={expected} />
      </div>
    </div>
  );
}

export function Excerpt({ line, column, length, excerpt }: SourceLocation): VNode {
  const [from, to] = [column - 1, column - 1 + length];
  return (
    <div class="excerpt">
      {excerpt.map((text, at) => (
        <pre key={at} data-line={line - excerpt.length + 1 + at}>
          {at < excerpt.length - 1
            ? text
            : [text.slice(0, from), <mark key="place">{text.slice(from, to)}</mark>, text.slice(to)]}
        </pre>
      ))}
    </div>
  );
}

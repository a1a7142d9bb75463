import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Path } from '../model/path.ts';
import { usageError } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { type Document, errorAt, locator, numberProblem, pasteProblem, type Span } from './document.ts';

const QUOTE_HINT = 'Keys and text need straight double quotes';
const MESSAGES: Record<string, string> = {
  InvalidSymbol: `This is not JSON. ${QUOTE_HINT}.`,
  PropertyNameExpected: `A key is missing here. ${QUOTE_HINT}.`,
  ValueExpected: 'A value is missing here.',
  ColonExpected: 'A colon is missing here.',
  CommaExpected: 'A comma is missing before this.',
  CloseBraceExpected: 'A closing } is missing.',
  CloseBracketExpected: 'A closing ] is missing.',
  EndOfFileExpected: 'The JSON value has ended, but more follows. Remove it, or put the values in one list.',
  UnexpectedEndOfString: 'This text has no closing quote.',
  InvalidEscapeCharacter: 'A backslash in text must be doubled.',
  InvalidCharacter: 'A tab or line break in text must be written as \\t or \\n.',
};

const spanOf = (node: { offset: number; length: number }): Span => [node.offset, node.offset + node.length];

/** The parser recurses, so depth is checked on the tokens first. Returns the offset that is too deep. */
function tooDeepAt(text: string): number | undefined {
  const scanner = createScanner(text, true);
  let depth = 0;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const char = text[scanner.getTokenOffset()];
    depth += char === '{' || char === '[' ? 1 : char === '}' || char === ']' ? -1 : 0;
    if (depth > LIMITS.nesting) return scanner.getTokenOffset();
  }
  return undefined;
}

/** JSON as people write it: comments and trailing commas are fine. */
export function parseJsonDocument(text: string, name: string): Document {
  const at = locator(name, text);
  const deep = tooDeepAt(text);
  if (deep !== undefined) throw errorAt(at([deep, deep + 1]), `This nests deeper than ${LIMITS.nesting} levels.`);

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const code = printParseErrorCode(error.error);
    const [place, word] = [at(spanOf(error)), text.slice(...spanOf(error))];
    const foreign = /^(NaN|Infinity|undefined|True|False|None)$/.test(word)
      ? `JSON has no ${word}. Write a number, true, false or null.`
      : undefined;
    throw errorAt(place, pasteProblem(place) ?? foreign ?? MESSAGES[code] ?? `This is not JSON (${code}).`);
  }
  if (!root) throw usageError('invalid_file', `${name} is empty.`);

  const read = (node: Node): Json => {
    const children = node.children ?? [];
    if (node.type === 'array') return children.map(read);
    if (node.type === 'number') {
      const written = text.slice(...spanOf(node));
      const problem = Number.isFinite(node.value) ? numberProblem(written) : `${written} is too large a number.`;
      if (problem) throw errorAt(at(spanOf(node)), problem);
    }
    if (node.type !== 'object') return node.value as Json;
    const entries = new Map<string, Json>();
    for (const property of children) {
      const [key, value] = property.children as [Node, Node];
      if (entries.has(key.value)) throw errorAt(at(spanOf(key)), `Duplicate key "${key.value}". Keep one.`);
      entries.set(key.value, read(value));
    }
    return Object.fromEntries(entries);
  };

  const find = (path: Path): Span => {
    let [node, shown] = [root, root];
    for (const key of path) {
      const child =
        node.type === 'array'
          ? node.children?.[Number(key)]
          : node.children?.find((p) => p.children?.[0]?.value === key);
      if (!child) break;
      [node, shown] = [child.type === 'property' ? (child.children?.[1] ?? child) : child, child];
    }
    return spanOf(shown);
  };

  return { name, value: read(root), locate: (path) => at(find(path)) };
}

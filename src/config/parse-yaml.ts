import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml';
import type { Path } from '../model/path.ts';
import { usageError } from '../util/errors.ts';
import { isObject, type Json } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { type Document, errorAt, locator, numberProblem, pasteProblem, type Span } from './document.ts';

const TOO_DEEP = `This nests deeper than ${LIMITS.nesting} levels.`;
const spanOf = (node: unknown): Span => (isNode(node) && node.range ? [node.range[0], node.range[1]] : [0, 0]);
const keyOf = ({ key }: Pair): string => (isScalar(key) ? String(key.source ?? key.value) : '');

function explain(error: YAMLError, line: string): string {
  if (error.code === 'TAB_AS_INDENT') return 'YAML cannot be indented with tabs. Use spaces.';
  if (error.code === 'MULTIPLE_DOCS') return 'A second YAML document starts here. Keep one per file.';
  if (error.code === 'RESOURCE_EXHAUSTION') return TOO_DEEP;
  const hint = /[{[,].*[^"']\$\{/.test(line) ? ' Inside { } or [ ], put a reference in quotes: "${name}".' : '';
  return `This is not valid YAML: ${error.message.replace(/\.$/, '')}.${hint}`;
}

/** YAML 1.2, whatever the file declares, so that an unquoted date or `no` stays text. */
export function parseYamlDocument(text: string, name: string): Document {
  const at = locator(name, text);
  // Deep flow nesting takes the parser very long to refuse.
  const deep = new RegExp(`(?:[[{]\\s*){${LIMITS.nesting + 1}}`).exec(text);
  if (deep) throw errorAt(at([deep.index, deep.index + 1]), TOO_DEEP);

  const document = parseDocument(text, { schema: 'core', uniqueKeys: false, prettyErrors: false });
  const error = document.errors[0] ?? document.warnings.find((warning) => warning.code === 'TAG_RESOLVE_FAILED');
  if (error)
    throw errorAt(at(error.pos), pasteProblem(at(error.pos)) ?? explain(error, at(error.pos).excerpt.at(-1) ?? ''));
  if (!document.contents) throw usageError('invalid_file', `${name} is empty.`);

  const anchors = new Map<string, Node>();
  const targets = new Map<Node, Node | undefined>();
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  if (targets.size > LIMITS.yamlAliases) {
    throw usageError('invalid_file', `${name} has more than ${LIMITS.yamlAliases} aliases. Split it up.`);
  }

  let values = 0;
  const read = (node: unknown, depth: number): Json => {
    const refuse = (message: string, place = node): Error => errorAt(at(spanOf(place)), message);
    if (depth > LIMITS.nesting) throw refuse(TOO_DEEP);
    if (++values > LIMITS.fileValues) {
      throw usageError('invalid_file', `The aliases of ${name} expand to more than ${LIMITS.fileValues} values.`);
    }
    if (isAlias(node)) {
      if (!targets.get(node))
        throw refuse(`No anchor &${node.source} is defined before this alias. If it is text, quote it.`);
      return read(targets.get(node), depth);
    }
    if (isSeq(node)) return node.items.map((item) => read(item, depth + 1));
    if (isScalar(node)) {
      if (typeof node.value === 'number') {
        const written = node.source ?? '';
        const problem = Number.isFinite(node.value) ? numberProblem(written) : `JSON has no ${written}. Quote it.`;
        if (problem) throw refuse(problem);
      }
      return typeof node.value === 'object' && node.value ? String(node.source) : (node.value as Json);
    }
    if (!isMap(node)) return null;
    const entries = new Map<string, Json>();
    const merged: [string, Json][] = [];
    for (const pair of node.items) {
      if (!isScalar(pair.key))
        throw refuse('A key must be plain text. If this is a value, put it in quotes.', pair.key);
      const [key, value] = [keyOf(pair), read(pair.value, depth + 1)];
      if (entries.has(key)) throw refuse(`Duplicate key "${key}". Keep one.`, pair.key);
      if (key !== '<<') entries.set(key, value);
      for (const base of key === '<<' ? [value].flat().reverse() : []) {
        if (!isObject(base)) throw refuse('<< merges an object, like "<<: *defaults".', pair.key);
        merged.push(...Object.entries(base));
      }
    }
    return Object.fromEntries([...merged, ...entries]);
  };

  const find = (path: Path): Span => {
    let node: unknown = document.contents;
    let span = spanOf(node);
    for (const key of path) {
      if (isAlias(node)) node = targets.get(node);
      const pair = isMap(node) ? node.items.find((item) => keyOf(item) === String(key)) : undefined;
      node = pair ? pair.value : isSeq(node) ? node.items[Number(key)] : undefined;
      if (!pair && !node) break;
      span = pair ? [spanOf(pair.key)[0], Math.max(spanOf(pair.key)[1], spanOf(node)[1])] : spanOf(node);
    }
    return span;
  };

  return { name, value: read(document.contents, 0), locate: (path) => at(find(path)) };
}

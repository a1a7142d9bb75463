import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import { DEFAULT_CONTRACT } from '../../config/contract.ts';
import type { JsonObject } from '../../util/json.ts';

export const FILES = {
  config: 'webmcp-proof.config.yaml',
  contract: DEFAULT_CONTRACT,
  suite: 'webmcp/tools.webmcp.yaml',
  drills: 'webmcp/drills.webmcp.yaml',
  evals: 'webmcp/evals.yaml',
  baseline: 'webmcp/check-baseline.json',
  workflow: '.github/workflows/webmcp-proof.yml',
} as const;

const FLOW_KEYS = /^(input|params|arguments|value|present|absent|page|body|storage|outcome|urls)$/;

/** Readable YAML: short values on one line, and a blank line between tests. */
export function yamlFile(schema: string, about: string[], content: JsonObject): string {
  const document = new Document({ formatVersion: 1, ...content }, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value }, path) {
      if (!isScalar(key) || !(isMap(value) || isSeq(value))) return;
      const inData = path.some((node) => 'key' in node && isScalar(node.key) && FLOW_KEYS.test(String(node.key.value)));
      if ((inData || FLOW_KEYS.test(String(key.value))) && JSON.stringify(value).length < 80) value.flow = true;
      // The elements of an expected list read best as the rows of a table.
      for (const row of inData || key.value === 'value' ? (isSeq(value) ? value.items : []) : []) {
        if (isMap(row) && JSON.stringify(row).length < 200) row.flow = true;
      }
      if (path.length > 2 || !isSeq(value)) return;
      for (const item of value.items.slice(1)) if (isMap(item)) item.spaceBefore = true;
    },
  });
  const head = [`yaml-language-server: $schema=${schema}`, ...about].map((line) => `# ${line}\n`).join('');
  return head + document.toString({ lineWidth: 0 });
}

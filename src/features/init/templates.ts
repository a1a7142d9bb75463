import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import type { JsonObject } from '../../util/json.ts';

export const FILES = {
  config: 'webmcp-proof.config.yaml',
  contract: 'webmcp/tools.contract.json',
  suite: 'webmcp/tools.webmcp.yaml',
  drills: 'webmcp/drills.webmcp.yaml',
  evals: 'webmcp/evals.yaml',
  workflow: '.github/workflows/webmcp-proof.yml',
} as const;

const FLOW_KEYS = /^(input|params|arguments|value|present|page)$/;

/** YAML as a person would write it: short values on one line, and a blank line between tests. */
export function yamlFile(schema: string, about: string[], content: JsonObject): string {
  const document = new Document({ formatVersion: 1, ...content }, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value }, path) {
      if (!isScalar(key) || !(isMap(value) || isSeq(value))) return;
      const inData = path.some((node) => 'key' in node && isScalar(node.key) && FLOW_KEYS.test(String(node.key.value)));
      if ((inData || FLOW_KEYS.test(String(key.value))) && JSON.stringify(value).length < 80) value.flow = true;
      if (path.length > 2 || !isSeq(value)) return;
      for (const item of value.items.slice(1)) if (isMap(item)) item.spaceBefore = true;
    },
  });
  const head = [`yaml-language-server: $schema=${schema}`, ...about].map((line) => `# ${line}\n`).join('');
  return head + document.toString({ lineWidth: 0 });
}

export const CONFIG_ADVICE = `
# To have the site started for each run, as CI needs, put this in the place of baseUrl:
# servers:
#   - command: npm start
#     url: http://127.0.0.1:\${PORT}/

# Routes that only read although they are POSTs, such as a search:
# reads: [POST /api/search]

# The model for "webmcp-proof eval":
# eval: { models: openai:gpt-5-mini, runs: 5, minPassRate: 0.8 }
`;

/** The bin that the project has installed. `npx` would fetch whatever bears that name if there were none. */
const BIN = 'node_modules/.bin/webmcp-proof';

export const workflow = (
  configFlag: string,
): string => `# Needs webmcp-proof among the devDependencies, and a config that starts or reaches the site.
name: webmcp-proof
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tools:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci
      # Says so if the runner's Chrome has no WebMCP; WEBMCP_PROOF_BROWSER names another.
      - run: ${BIN} doctor${configFlag}
      - run: ${BIN} test --reporter junit --output-dir reports${configFlag}
      - run: ${BIN} contract diff ${FILES.contract}${configFlag}
        if: \${{ !cancelled() }}
      - run: ${BIN} check --reporter sarif --output-dir reports${configFlag}
        if: \${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: \${{ !cancelled() }}
        with:
          name: webmcp-proof
          path: reports
`;

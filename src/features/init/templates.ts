import { Document, isMap, isScalar, isSeq, stringify, visit } from 'yaml';
import { EXAMPLE_MODELS } from '../../model/models.ts';
import type { JsonObject } from '../../util/json.ts';
import type { PackageManager } from '../../util/package-manager.ts';
import { commandLine } from '../../util/text.ts';

export const FILES = {
  config: 'webmcp-proof.config.yaml',
  contract: 'webmcp/tools.contract.json',
  suite: 'webmcp/tools.webmcp.yaml',
  drills: 'webmcp/drills.webmcp.yaml',
  evals: 'webmcp/evals.yaml',
  workflow: '.github/workflows/webmcp-proof.yml',
} as const;

const FLOW_KEYS = /^(input|params|arguments|value|present|page)$/;

/** Readable YAML: short values on one line, and a blank line between tests. */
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
# To have the site started for each run, as CI needs, replace baseUrl with:
# servers:
#   - command: npm start
#     url: http://127.0.0.1:\${PORT}/

# Routes that only read although they are POSTs, such as a search:
# reads: [POST /api/search]

# The model for "webmcp-proof eval":
# eval: { models: ${EXAMPLE_MODELS.hosted}, runs: 5, minPassRate: 0.8 }
`;

/** The bin that the project has installed. `npx` would fetch any package of that name if there were none. */
const BIN = 'node_modules/.bin/webmcp-proof';

const INSTALL: Record<PackageManager, string> = {
  npm: 'npm ci',
  pnpm: 'corepack enable && pnpm install --frozen-lockfile',
  yarn: 'corepack enable && yarn install --frozen-lockfile',
  bun: 'npm install --global bun && bun install --frozen-lockfile',
};

/** `configFile` is the project's config, from its folder. */
export function workflow(manager: PackageManager, configFile: string = FILES.config): string {
  const config = configFile.startsWith('webmcp-proof.config.') ? [] : ['--config', configFile.replaceAll('\\', '/')];
  const run = (line: string): string =>
    stringify(commandLine([BIN, ...line.split(' '), ...config], 'linux'), { lineWidth: 0 }).trimEnd();
  const ifReady = `if: \${{ !cancelled() && steps.doctor.outcome == 'success' }}`;
  return `# Needs webmcp-proof among the devDependencies, and a config that starts or reaches the site.
name: webmcp-proof
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tools:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      # The runner's Chromium has no usable sandbox, and its Chrome has.
      WEBMCP_PROOF_BROWSER: google-chrome
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: ${INSTALL[manager]}
      - run: npm run build --if-present
      # Starts the browser and calls a sample tool.
      - run: ${run('doctor')}
        id: doctor
      - run: ${run('test --reporter junit --output-dir reports')}
      - run: ${run(`contract diff ${FILES.contract}`)}
        ${ifReady}
      - run: ${run('check --reporter sarif --output-dir reports')}
        ${ifReady}
      - uses: actions/upload-artifact@v7
        ${ifReady}
        with:
          name: webmcp-proof
          path: reports
`;
}

// The config, with what exploring the site has shown.
import { stringify } from 'yaml';
import { isRead } from '../../draft/suite/plan.ts';
import { generatedIdIn } from '../../draft/suite/start.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { EXAMPLE_MODELS } from '../../model/models.ts';
import { isLoopback } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { looksLikeId } from '../../semantics/request-fingerprint.ts';
import { ignore } from '../../util/async.ts';
import { pathFrom } from '../../util/files.ts';
import type { JsonObject } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import type { PageNames } from './page-names.ts';
import { IS_DEV_SERVER, serverOf } from './server.ts';

const SERVER_ADVICE = `
# CI has to start the site. Replace baseUrl with:
# servers:
#   - command: npm start
#     url: http://127.0.0.1:\${PORT}/
`;

/** The blocked POSTs of tools that claim to read. Only the site's developers can know that they change nothing. */
export function proposedReads(pages: MappedPage[]): string[] {
  const writes = pages
    .flatMap(({ subjects }) => subjects.filter(isRead))
    .flatMap(({ observations }) => observations.filter(({ probe }) => probe.validity === 'valid' && !probe.change))
    .flatMap((seen) => seen.writes);
  const routes = writes.flatMap((write) => {
    if (write.kind !== 'request' || write.certain) return [];
    const path = new URL(write.url).pathname.replace(/[^/]+/g, (part) => (looksLikeId(part) ? '*' : part));
    return `${write.method} ${path}${write.operation ? `#${write.operation}` : ''}`;
  });
  return [...new Set(routes)];
}

/** A long `--wait` is for tools that come late, and every command needs it. A short one only speeds up the crawl. */
export const longerWait = (ms = 0): number | undefined => (ms > DEFAULTS.waitMs ? ms : undefined);

interface ConfigDraft {
  values: JsonObject;
  /** Keys that the user may want, as comments. */
  advice: string;
  /** The site runs on this machine, and no script to start it was found. */
  needsServer: boolean;
}

export async function draftConfig(
  { settings }: Harness,
  pages: MappedPage[],
  pageNames: PageNames,
  waitMs?: number,
): Promise<ConfigDraft> {
  const { project, storageStates, browser } = settings;
  const [first] = pages as [MappedPage];
  const isLocal = /^https?:/.test(pageNames.baseUrl) && isLoopback(first.url);
  const isDevServer = isLocal && (await first.lab.withPage((page) => page.evaluate(IS_DEV_SERVER)).catch(ignore));
  const server = isLocal ? serverOf(project.dir, first.url, isDevServer === true) : undefined;
  const stable = pages.filter(
    (page) => !page.state && generatedIdIn(page) === undefined && (page === first || page.catalog.length),
  );
  const reads = proposedReads(pages).map(
    (route) => `#   - ${stringify(route, { lineWidth: 0 }).trim().replaceAll('\n', ' ')}\n`,
  );
  const wait = longerWait(waitMs);
  const needsServer = isLocal && !server;
  return {
    values: {
      baseUrl: pageNames.baseUrl,
      ...(server && { servers: [server] }),
      ...(storageStates[0] && { storageState: pathFrom(project.dir, storageStates[0]) }),
      ...(browser.legacyApi && { legacyApi: true }),
      ...(wait && { test: { wait } }),
      check: { ...(stable.length > 1 && { urls: stable.map(pageNames.inProject) }), crawl: true },
    },
    advice: [
      needsServer ? SERVER_ADVICE : '',
      reads.length
        ? `\n# Read-only tools sent these, and they were blocked. Uncomment those that change nothing.\n# reads:\n${reads.join('')}`
        : '',
      `\n# The model for "webmcp-proof eval":\n# eval: { models: ${EXAMPLE_MODELS.hosted}, runs: 5, minPassRate: 0.8 }\n`,
    ].join(''),
    needsServer,
  };
}

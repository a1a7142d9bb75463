import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseContractPages, writeContract } from '../../config/contract.ts';
import { readDocument } from '../../config/read-document.ts';
import type { Contract, ContractPage } from '../../model/contract.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { baseOrigin, storedUrl, withoutSecrets } from '../../runtime/origins.ts';
import { findState, stateUrl } from '../../runtime/states.ts';
import { checkSteps } from '../../runtime/steps/plan.ts';
import { buildContract } from '../../schema/contract.ts';
import { checkError, usageError } from '../../util/errors.ts';
import { readCatalogs, startOf, type Visit } from './visit.ts';

export interface SaveOptions {
  /** As the user wrote them. */
  urls: string[];
  /** A file whose `pages` are covered too. Without it and without URLs, those of the contract being replaced. */
  pagesFile?: string;
  waitMs?: number;
  /** Also covers the site's other pages that have tools, the tools that appear after calls, and the config's states. */
  crawl?: boolean;
  maxPages?: number;
}

export interface SavedContract extends Contract {
  /** What a crawl did not cover, one sentence each. */
  notCovered: string[];
}

type Wanted = Omit<Visit, 'page'> & { page: Partial<ContractPage>; written?: string };

async function pagesIn(harness: Harness, file: string, site: string | undefined): Promise<Wanted[]> {
  const document = await readDocument(file);
  const wanted: Wanted[] = [];
  for (const [index, page] of parseContractPages(document).entries()) {
    const { url: written, setup } = startOf(harness.settings.project, document, page, index);
    const isUnderSite = site !== undefined && written.startsWith('/');
    const url = isUnderSite ? new URL(written, site).href : await harness.resolveUrl(written, dirname(file));
    wanted.push({ page: { ...page, url: written }, url, written: isUnderSite ? undefined : written, setup });
  }
  return wanted;
}

/** The config's states that no listed page uses yet. */
async function statesOf(harness: Harness, listed: Wanted[], site: string): Promise<Wanted[]> {
  const { project } = harness.settings;
  const wanted: Wanted[] = [];
  for (const state of Object.keys(project.config.states ?? {})) {
    if (listed.some(({ page }) => page.state === state)) continue;
    const { url: written = site, setup } = findState(project, state);
    checkSteps(setup);
    const url = await stateUrl(harness, written, site);
    if (originOf(url) === originOf(site)) wanted.push({ page: { name: state, state, url: written }, url, setup });
  }
  return wanted;
}

/** Visits the pages and writes their contract to `file`. */
export async function saveContract(harness: Harness, file: string, options: SaveOptions): Promise<SavedContract> {
  const { urls, waitMs, maxPages, crawl = maxPages !== undefined } = options;
  const pagesFile = options.pagesFile ?? (!urls.length && existsSync(file) ? file : undefined);
  const given: Wanted[] = [];
  for (const written of urls.length || pagesFile ? urls : [undefined]) {
    given.push({ page: {}, url: await harness.resolveUrl(written), written });
  }
  const listed = pagesFile ? await pagesIn(harness, pagesFile, given[0]?.url) : [];
  if (crawl) listed.push(...(await statesOf(harness, listed, (given[0] ?? (listed[0] as Wanted)).url)));
  // A URL that the file lists without setup steps only says where the site is.
  const wanted = [...given, ...listed].filter(
    (one, at, all) => one.page.url || !all.slice(at + 1).some((other) => other.url === one.url && !other.setup),
  );
  const first = given[0] ?? (listed[0] as Wanted);
  const base = await baseOrigin(first.written, first.url, harness.settings);

  const stored = (url: string): string => withoutSecrets(storedUrl(url, base), harness.settings.redactor);
  const visits = wanted.map(({ page, url, setup }): Visit => {
    const name = page.name === undefined || page.name === page.url ? stored(url) : page.name;
    const start = { ...(page.state && { state: page.state }), ...(page.setup && { setup: page.setup }) };
    return { page: { name, url: stored(url), ...start }, url, setup };
  });
  const twice = visits.find(({ page }, at) => visits.findIndex((other) => other.page.name === page.name) < at);
  if (twice) throw usageError('usage', `Duplicate page name "${twice.page.name}". Give each a unique name.`);

  const known = await readCatalogs(harness, visits, waitMs);
  const starts = visits.filter(({ setup }) => !setup).map(({ url }) => url);
  const { catalogs, notCovered } = crawl
    ? await (await import('./crawl.ts')).crawlCatalogs(harness, starts, { maxPages, waitMs, known, stored })
    : { catalogs: known, notCovered: [] };
  const contract = buildContract(catalogs, base);
  if (!contract.tools.length) {
    const reasons = catalogs.flatMap(({ diagnostics }) => diagnostics.map(({ message }) => `\n  ${message}`));
    const advice = reasons.join('') || ' If they register late, give --wait MS.';
    throw checkError('no_tools', `${originOf(first.url)} offers no tools there, so no contract was written.${advice}`);
  }
  await writeContract(file, contract);
  return { ...contract, notCovered };
}

// Compares a contract with the live site, or with another file.

import { parseContract, readContract } from '../../config/contract.ts';
import { readDocument } from '../../config/read-document.ts';
import type { Change } from '../../model/changes.ts';
import { BASE, type Contract } from '../../model/contract.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { currentUrl, isAbsolute, isBare, type OriginMap } from '../../runtime/origins.ts';
import { buildContract } from '../../schema/contract.ts';
import { usageError } from '../../util/errors.ts';
import { diffContracts, withOrigins } from './diff.ts';
import { readCatalogs, startOf } from './visit.ts';

export interface Comparison {
  /** The page or file that the contract was compared with. */
  against: string;
  /** How many tools the contract holds. */
  tools: number;
  changes: Change[];
}

export interface CompareOptions {
  /** A URL or a contract file, as the user wrote it. Absent: where the contract says. */
  target?: string;
  origins?: OriginMap;
  waitMs?: number;
}

const isFile = (target: string): boolean => !isAbsolute(target) && /\.(jsonc?|ya?ml)$/i.test(target);

/** Where each page is today. A given URL names the site, and also the first page unless it is another of them. */
function urlsOf({ pages }: Contract, site: string, origins: OriginMap, namesPage: boolean): string[] {
  const first = pages[0]?.url ?? '/';
  const moved = new Map([...origins, [isAbsolute(first) ? originOf(first) : BASE, originOf(site)]]);
  const urls = pages.map(({ url }) => currentUrl(url, moved));
  return namesPage && !urls.includes(site) ? [site, ...urls.slice(1)] : urls;
}

export async function compareContract(harness: Harness, file: string, options: CompareOptions): Promise<Comparison> {
  const { target, origins: given = new Map<string, string>(), waitMs } = options;
  const document = await readDocument(file);
  const read = parseContract(document);
  const tools = new Set(read.tools.map(({ name }) => name)).size;
  if (!tools) throw usageError('nothing_to_run', `${document.name} holds no tools. Write it with "contract save".`);
  if (target !== undefined && isFile(target)) {
    return { against: target, tools, changes: diffContracts(read, await readContract(target), given) };
  }

  const pages = read.pages.length ? read.pages : [{ name: '/', url: '/' }];
  const starts = pages.map((page, index) => startOf(harness.settings.project, document, page, index));
  const old = { ...read, pages: pages.map((page, index) => ({ ...page, url: starts[index]?.url ?? '/' })) };
  const stored = old.pages[0]?.url ?? '/';
  const fallback = isAbsolute(stored) ? currentUrl(stored, given) : given.get(BASE);
  const site = await harness.resolveUrl(target ?? fallback);
  const origins = new Map([[BASE, originOf(site)], ...given]);
  const isOnlyPage = old.pages.length === 1 && (!isAbsolute(target) || originOf(stored) === originOf(site));
  const urls = urlsOf(
    old,
    site,
    origins,
    !read.pages.length || (target !== undefined && (!isBare(site) || isOnlyPage)),
  );
  const visits = old.pages.map((page, index) => ({
    page,
    url: urls[index] as string,
    setup: starts[index]?.setup,
    awaited: old.tools.filter(({ pages }) => !pages || pages.includes(page.name)).map(({ name }) => name),
  }));
  const now = buildContract(await readCatalogs(harness, visits, waitMs));
  // The site's origins are today's already, so only the file's are mapped.
  const then = { ...old, tools: old.tools.map((tool) => withOrigins(tool, origins)) };
  return { against: urls[0] as string, tools, changes: diffContracts(then, now) };
}

// Finds where a routine's site is today.
import { resolve } from 'node:path';
import { BASE } from '../../model/contract.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { currentUrl, isAbsolute, isBare, mapOrigin, type OriginMap, storedUrl } from '../../runtime/origins.ts';
import { usageError } from '../../util/errors.ts';
import type { Site } from './shapes.ts';
import { blocked } from './stop.ts';

export interface FoundSite extends Site {
  /** The start page. */
  url: string;
  /** Tells sites apart. It is the same from run to run for one that we start on a free port. */
  identity: unknown;
}

async function underBase(stored: string, harness: Harness, given: OriginMap): Promise<FoundSite> {
  const { url: written, project } = harness.settings;
  const base = (written === undefined ? given.get(BASE) : undefined) ?? (await harness.startSite());
  if (base === undefined) {
    const advice = "Give it with --url, or run the routine in the folder of the site's config.";
    throw usageError('missing_url', `The routine starts at ${stored} under the base URL, and there is none. ${advice}`);
  }
  const origin = originOf(base);
  const { baseUrl, servers } = project.config;
  const isOurs = written === undefined && !given.has(BASE) && (servers?.length || !isAbsolute(baseUrl));
  return {
    url: written !== undefined && !isBare(new URL(base).href) ? base : new URL(stored, origin).href,
    origin,
    origins: new Map([...given, [BASE, origin]]),
    identity: isOurs ? [project.dir, baseUrl, servers] : written && !isAbsolute(written) ? resolve(written) : origin,
  };
}

/** `stored` is the routine's URL. `--url` names the site, and the start page too if it has a path. */
export async function findSite(stored: string, harness: Harness, given: OriginMap = new Map()): Promise<FoundSite> {
  if (!isAbsolute(stored)) return underBase(stored, harness, given);
  const { url: written } = harness.settings;
  const wanted = written === undefined ? currentUrl(stored, given) : written;
  const url = await harness.resolveUrl(wanted);
  const [saved, origin] = [originOf(stored), originOf(url)];
  const origins = new Map([[BASE, origin], ...given]);
  if (mapOrigin(saved, origins) !== origin) {
    const advice = `If that is the same site, say so with --map-origin ${saved}=${origin}.`;
    throw blocked('origin_changed', `The routine was reviewed for ${saved}, not for ${origin}. ${advice}`);
  }
  const page = written !== undefined && isBare(url) ? new URL(storedUrl(stored, saved), origin).href : url;
  return { url: page, origin, origins, identity: origin };
}

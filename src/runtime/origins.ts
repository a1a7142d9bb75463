import { BASE } from '../model/contract.ts';
import { originOf } from '../model/routes.ts';
import { REDACTED, type Redactor } from '../semantics/redact.ts';
import { usageError } from '../util/errors.ts';
import type { Settings } from './settings.ts';

/** What the origins in a file stand for today. */
export type OriginMap = ReadonlyMap<string, string>;

/** Reads `--map-origin OLD=NEW`. */
export function parseOriginMap(pairs: readonly string[] = []): Map<string, string> {
  const isOrigin = (text: string): boolean =>
    text === BASE || (/^(https?|wss?):\/\//i.test(text) && URL.canParse(text));
  return new Map(
    pairs.map((pair) => {
      const sides = pair.split('=').map((side) => side.trim());
      if (sides.length === 2 && sides.every(isOrigin)) return sides.map(originOf) as [string, string];
      throw usageError(
        'usage',
        `--map-origin ${pair} is not two origins. Write it like https://shop.example=http://localhost:3000.`,
      );
    }),
  );
}

export function mapOrigin(origin: string, map: OriginMap): string {
  const mapped = map.get(origin) ?? origin;
  return mapped === BASE ? (map.get(BASE) ?? BASE) : mapped;
}

/** A URL as a file holds it: only the path if it lies under `base`. */
export function storedUrl(url: string, base: string | undefined): string {
  if (originOf(url) !== base) return url;
  const { pathname, search, hash } = new URL(url);
  // Two slashes at the start would name a host.
  return pathname.replace(/^\/\//, '/.//') + search + hash;
}

/** The URL that one in a file stands for today. A path needs `BASE` in the map. */
export function currentUrl(stored: string, map: OriginMap): string {
  if (!URL.canParse(stored)) return new URL(stored, mapOrigin(BASE, map)).href;
  const origin = originOf(stored);
  return map.has(origin) ? new URL(storedUrl(stored, origin), mapOrigin(origin, map)).href : stored;
}

/** A stored URL without its log-in, and without the query parameters that hold secrets. */
export function withoutSecrets(stored: string, redactor: Redactor): string {
  const [, place = '', query = '', hash = ''] = /^([^?#]*)\??([^#]*)(.*)$/s.exec(stored) ?? [];
  const isPlain = (part: string): boolean => !redactor.text(`?${part}`).includes(REDACTED);
  const kept = query.split('&').filter((pair) => pair && isPlain(pair));
  return (
    place.replace(/(:\/\/)[^/@]*@/, '$1') + (kept.length ? `?${kept.join('&')}` : '') + (isPlain(hash) ? hash : '')
  );
}

export const isAbsolute = (written: string | undefined): boolean => /^(https?|file):\/\//i.test(written?.trim() ?? '');

/** Whether a URL names a site and no page of it. */
export const isBare = (url: string): boolean => url === `${originOf(url)}/`;

/**
 * The origin to store as "base", if `url` lies under it. `written` is what the user gave for `url`: anything but an
 * absolute URL is either relative to the base or served by us, on a port that means nothing tomorrow.
 */
export async function baseOrigin(
  written: string | undefined,
  url: string,
  settings: Settings,
): Promise<string | undefined> {
  return !isAbsolute(written) || (await isUnderBase(url, settings)) ? originOf(url) : undefined;
}

/** Whether a URL lies under the config's base URL, as far as can be told without starting a server. */
export async function isUnderBase(url: string, { project: { config }, url: given }: Settings): Promise<boolean> {
  let base = given ?? config.baseUrl;
  if (given === undefined && config.servers?.length) {
    const { servers, fill } = await (await import('./servers.ts')).planServers(config.servers);
    base = base === undefined ? servers[0]?.url : fill(base);
  }
  return base !== undefined && originOf(base) === originOf(url);
}

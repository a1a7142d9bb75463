/** How every route starts. */
export const ROUTE = /^([A-Za-z]+\s+)?(\/|[a-z*]+:\/\/|\*)/;

/** `post /api` is POST and `/api`. */
export function splitMethod(line: string): [method: string | undefined, rest: string] {
  const [, method, rest = ''] = /^(?:([A-Za-z]+)\s+)?(.*)$/s.exec(line.trim()) ?? [];
  return [method?.toUpperCase(), rest];
}

/**
 * Whether a request fits a route such as `POST /api/search`, `/api/*` or `https://stats.example/**`.
 * `*` stands for anything within one path segment and `**` for anything at all. The query counts only if the
 * route has one, and a route without an origin fits every origin. `POST /graphql#GetCart` fits only that operation.
 */
export function matchesRoute(route: string, method: string, url: string, operation = ''): boolean {
  const [wanted, target] = splitMethod(route);
  const [, place = '', name] = /^([^#]*)(?:#(.*))?$/s.exec(target) ?? [];
  const isNamed = (each: string): boolean => each !== '' && new RegExp(`^${globSource(name ?? '')}$`).test(each);
  if (name !== undefined && !operation.split(',').some(isNamed)) return false;
  if ((wanted && wanted !== method.toUpperCase()) || !URL.canParse(url)) return false;
  const { protocol, host, pathname, search } = new URL(url);
  // `*.stats.example/**` names a host without its scheme, and `*` alone every request.
  const scheme = /^\*(?!\*|:\/\/)/.test(place) ? '' : `${protocol}//`;
  const origin = place.startsWith('/') ? '' : scheme + host;
  const source = place === '*' ? '.*' : globSource(decoded(place.replace(/\/$/, '')));
  return new RegExp(`^${source}/?$`).test(decoded(origin + pathname + (place.includes('?') ? search : '')));
}

function globSource(glob: string): string {
  return glob.replace(/\*+|[.+?^${}()|[\]\\]/g, (part) =>
    part === '*' ? '[^/]*' : part[0] === '*' ? '.*' : `\\${part}`,
  );
}

/** `/café` and `/caf%C3%A9` are one path. An escaped slash stays escaped. */
function decoded(text: string): string {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

export const LOOPBACK_HOST = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

export function isLoopback(url: string): boolean {
  return LOOPBACK_HOST.test(new URL(url).hostname);
}

/** A web address on another machine. A file or a data URL is none. */
export const isRemote = (url: string): boolean => /^https?:/.test(url) && !isLoopback(url);

/** The path, query and hash of a URL. Any other text stays as it is. */
export const withoutOrigin = (url: string): string => url.replace(/^\w+:\/\/[^/?#]*\/?/, '/');

/** The origin, or the text itself if it is no URL. */
export function originOf(url: string): string {
  return URL.canParse(url) ? new URL(url).origin : url;
}

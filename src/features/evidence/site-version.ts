import { parsePath, valueAt } from '../../model/path.ts';
import type { Settings } from '../../runtime/settings.ts';
import { environmentError, messageOf, usageError } from '../../util/errors.ts';
import { isObject, tryParseJson } from '../../util/json.ts';
import { DEFAULTS } from '../../util/limits.ts';
import { show } from '../../util/text.ts';

export interface Site {
  url: string;
  path?: string;
}

const VERSION_KEYS = ['commit', 'sha', 'revision', 'version'];

async function fetchText(url: string, { headers, timeoutMs = DEFAULTS.timeoutMs }: Settings): Promise<string> {
  try {
    // A redirect would take the site's headers elsewhere.
    const response = await fetch(url, { headers, redirect: 'manual', signal: AbortSignal.timeout(timeoutMs) });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return await response.text();
  } catch (error) {
    const why = messageOf((error as Error).cause ?? error).replace(/\.$/, '');
    throw environmentError('site_unreachable', `Cannot read the site's version at ${url}: ${why}. Check the URL.`);
  }
}

/** What a site says that it runs: one line of text, or a field of a JSON answer. */
export async function readSiteVersion({ url, path }: Site, settings: Settings): Promise<string> {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw usageError('invalid_url', `"${url}" is not a URL. Write it like https://example.com/version.`);
  }
  const place = path === undefined ? undefined : parsePath(path);
  const text = (await fetchText(url, settings)).trim();
  const answer = tryParseJson(text);
  const usual = isObject(answer)
    ? VERSION_KEYS.map((key) => answer[key]).find(Boolean)
    : text.replace(/^"(.*)"$/, '$1');
  const found = place ? valueAt(answer, place) : usual;
  if (typeof found === 'number' || (typeof found === 'string' && /^[^<\n]{1,200}$/.test(found))) return String(found);
  throw usageError(
    'no_site_version',
    `${url} reports no version${path ? ` at ${path}` : ''}: it answered ${show(answer ?? text, 120)}. ` +
      'Name the field with --site-path, or with evidence.site.path in the config.',
  );
}

import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { usageError } from '../util/errors.ts';

/** What a user's "URL" turned out to be. */
export type Target =
  | { kind: 'url'; url: string }
  | { kind: 'path'; path: string; suffix: string }
  | { kind: 'relative'; reference: string };

/** Tells a URL from a tool's name, which has neither a slash nor a colon. */
export function looksLikeUrl(word: string): boolean {
  return /[/\\:]/.test(word);
}

function isPage(path: string): boolean {
  const found = statSync(path, { throwIfNoEntry: false });
  return found?.isDirectory() ? existsSync(join(path, 'index.html')) : found !== undefined;
}

/** Reads a URL, a path from `dir`, or, if there is a base URL, something relative to that. */
export function parseTarget(text: string, dir: string, hasBase: boolean): Target {
  const written = text.trim();
  if (/^(https?|file):\/\//i.test(written) || /^(about|data):/i.test(written)) {
    if (URL.canParse(written)) return { kind: 'url', url: new URL(written).href };
    throw usageError('invalid_url', `"${written}" is not a valid URL. Write it like http://localhost:3000/.`);
  }
  const [, place = '', suffix = ''] = /^([^?#]*)(.*)$/s.exec(written) ?? [];
  const path = resolve(dir, place);
  // `/` and `/trainings` name pages of the site, although a folder of that name may exist.
  const onDisk = /[/\\]|^\.\.?$/.test(place) && !path.includes('\0') && existsSync(path);
  if (onDisk && (isPage(path) || (!hasBase && place !== '/'))) {
    return { kind: 'path', path, suffix };
  }
  if (
    /^(localhost|[\w.-]+:\d+|\d+(\.\d+){3})([/?#]|$)/.test(written) ||
    (!hasBase && /^[\w-]+(\.[\w-]+)+(\/|$)/.test(written) && !/\.html?$/.test(place))
  ) {
    const scheme = /^(localhost|\d)/.test(written) ? 'http' : 'https';
    throw usageError('invalid_url', `"${written}" has no scheme. Write ${scheme}://${written}.`);
  }
  if (/^[a-z][a-z\d+.-]+:/i.test(written)) {
    throw usageError(
      'invalid_url',
      `"${written}" is not an HTTP URL. Use http://, https:// or a path like ./page.html.`,
    );
  }
  if (hasBase) return { kind: 'relative', reference: written };
  if (/^\.|\\|\.html?$/.test(place)) {
    const hint = existsSync(path) ? `Write ./${written}: a path needs a slash.` : 'Check the path.';
    throw usageError('invalid_url', `"${written}" is neither a URL nor a path that exists. ${hint}`);
  }
  throw usageError(
    'invalid_url',
    `"${written}" is not a file, and there is no base URL to resolve it against. ` +
      'Give a full URL like http://localhost:3000/, pass --url, or set baseUrl or servers in the config.',
  );
}

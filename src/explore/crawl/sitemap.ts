import type { Page } from '../../browser/types.ts';
import { ignore } from '../../util/async.ts';
import type { Link } from './links.ts';

const MOST = { files: 5, urls: 5_000 };

/** The pages in a site's sitemaps: /sitemap.xml, those that robots.txt names, and those of an index. */
export async function readSitemap(page: Page, origin: string): Promise<Link[]> {
  const read = async (url: string): Promise<string> => {
    const response = await page.request({ url }).catch(ignore);
    return response?.status === 200 ? response.text : '';
  };
  // A sitemap names the production host, also where a development server serves it.
  const here = (url: string): string[] => {
    const parsed = URL.parse(url.trim());
    return parsed && /^https?:/.test(parsed.protocol) ? [`${origin}${parsed.pathname}${parsed.search}`] : [];
  };
  const robots = await read(`${origin}/robots.txt`);
  const files = new Set([...robots.matchAll(/^sitemap:(.+)$/gim)].flatMap(([, url = '']) => here(url)));
  files.add(`${origin}/sitemap.xml`);
  const urls: string[] = [];
  let count = 0;
  for (const file of files) {
    if (count++ === MOST.files) break;
    const xml = await read(file);
    const listed = [...xml.matchAll(/<loc>\s*(?:<!\[CDATA\[)?([^<\]]+)/g)].flatMap(([, url = '']) =>
      here(url.replaceAll('&amp;', '&')),
    );
    if (xml.includes('<sitemapindex')) for (const url of listed) files.add(url);
    else urls.push(...listed.slice(0, MOST.urls));
  }
  return urls.map((url) => ({ url }));
}

// How the files that init writes name the site's pages.
import { join } from 'node:path';
import { literalUrl } from '../../draft/syntax.ts';
import type { MappedPage } from '../../explore/site-map.ts';
import { originOf } from '../../model/routes.ts';
import type { Harness } from '../../runtime/harness.ts';
import { isUnderBase, storedUrl, withoutSecrets } from '../../runtime/origins.ts';
import { parseTarget } from '../../runtime/target.ts';
import { pathFrom } from '../../util/files.ts';

export interface PageNames {
  /** For a new config. */
  baseUrl: string;
  /** The origin that a contract stores as "base". */
  origin: string | undefined;
  /** From the project's folder. */
  inProject(page: MappedPage): string;
  /** From `webmcp/`. Empty for the base URL itself, so that `--url` can replace all of it. A route of a served
   * folder that is not the base has no name. */
  inSuite(page: MappedPage): string | undefined;
}

export async function pageNamesOf(harness: Harness, first: MappedPage): Promise<PageNames> {
  const { project, redactor } = harness.settings;
  const hasBase = Boolean(project.config.baseUrl ?? project.config.servers?.length);
  const targetOf = ({ name }: MappedPage): ReturnType<typeof parseTarget> => parseTarget(name, process.cwd(), hasBase);
  const written = (page: MappedPage, folder: string): string => {
    const target = targetOf(page);
    return target.kind === 'path' ? pathFrom(folder, target.path) + target.suffix : withoutSecrets(page.url, redactor);
  };
  const underBase =
    !project.source || targetOf(first).kind === 'relative' || (await isUnderBase(first.url, harness.settings));
  const base = underBase ? (project.source ? await harness.resolveUrl(undefined) : first.url) : undefined;
  const from = (page: MappedPage, folder: string): string =>
    literalUrl(
      base && originOf(page.url) === originOf(base)
        ? withoutSecrets(storedUrl(page.url, originOf(base)), redactor)
        : written(page, folder),
    );
  return {
    baseUrl: literalUrl(written(first, project.dir)),
    origin: underBase || targetOf(first).kind === 'path' ? originOf(first.url) : undefined,
    inProject: (page) => from(page, project.dir),
    inSuite(page) {
      if (page.url === base) return '';
      const isRoute =
        page.foundOn !== undefined && originOf(page.url) !== originOf(base ?? '') && targetOf(page).kind === 'path';
      return isRoute ? undefined : from(page, join(project.dir, 'webmcp'));
    },
  };
}

// The npm package that the project is, or lies in.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathExists } from '../../util/files.ts';
import { tryGit } from '../../util/git.ts';
import { isObject, type JsonObject, tryParseJson } from '../../util/json.ts';
import { type PackageManager, packageManagerOf } from '../../util/package-manager.ts';

export interface ProjectPackage {
  scripts: JsonObject;
  manager: PackageManager;
  /** The project's folder, from the root of its repository. Empty if it is the root. */
  folder: string;
  /** Likewise the folder of the lock file, which in a monorepo lies further up. */
  lockFolder?: string;
  /** It, or its monorepo, depends on webmcp-proof. */
  hasDependency: boolean;
}

function manifestIn(dir: string): JsonObject[] {
  const file = join(dir, 'package.json');
  const manifest = pathExists(file) ? tryParseJson(readFileSync(file, 'utf8').trimStart()) : undefined;
  return isObject(manifest) ? [manifest] : [];
}

export function packageOf(dir: string): ProjectPackage {
  const names = (tryGit(dir, ['rev-parse', '--show-prefix']).output ?? '').split('/').slice(0, -1);
  const upwards = [dir, ...names.map((_, at) => join(dir, '../'.repeat(at + 1)))];
  const up = upwards.findIndex(
    (each) => packageManagerOf(each) !== 'npm' || pathExists(join(each, 'package-lock.json')),
  );
  const manifests = upwards.flatMap(manifestIn);
  const scripts = manifests[0]?.scripts;
  return {
    scripts: isObject(scripts) ? scripts : {},
    manager: packageManagerOf(upwards[up] ?? dir),
    folder: names.join('/'),
    lockFolder: up < 0 ? undefined : names.slice(0, names.length - up).join('/'),
    hasDependency: manifests
      .flatMap(({ dependencies, devDependencies }) => [dependencies, devDependencies])
      .some((list) => isObject(list) && 'webmcp-proof' in list),
  };
}

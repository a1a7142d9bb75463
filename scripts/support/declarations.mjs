// tsc declares every file that it reads. Users get only those that the package's entries lead to.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/** The one package whose types users may meet, and only through the entry that needs it. */
const PEER = /^(@playwright\/test$|node:)/;

export function pruneDeclarations(folder, entries) {
  const kept = new Set(entries.map((entry) => resolve(entry)));
  for (const file of kept) {
    const code = readFileSync(file, 'utf8').replace(/\/\*.*?\*\//gs, '');
    for (const [, specifier] of code.matchAll(/(?:\bfrom |\bimport\(|^import )['"]([^'"]+)['"]/gm)) {
      if (specifier.startsWith('.')) kept.add(resolve(dirname(file), specifier.replace(/\.[jt]s$/, '.d.ts')));
      else if (!PEER.test(specifier)) throw new Error(`${file} would make users' types depend on ${specifier}.`);
    }
  }
  for (const name of readdirSync(folder, { recursive: true })) {
    if (name.endsWith('.d.ts') && !kept.has(resolve(folder, name))) rmSync(resolve(folder, name));
  }
}

// Enforces docs/architecture.md: the order of the folders, the features' entry points, and no import cycle.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** A folder of src/ imports only from rows above its own. */
const ROWS = [
  ['util'],
  ['model'],
  ['schema'],
  ['semantics'],
  ['config'],
  ['agents'],
  ['browser'],
  ['runtime'],
  ['explore'],
  ['draft'],
  ['features'],
  ['report'],
  ['api'],
  ['session', 'library'],
  ['inspector', 'mcp'],
  ['cli', 'playwright', 'ui', 'index.ts'],
];
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));
const folderOf = (file) => file.split('/')[0];
const featureOf = (file) => (folderOf(file) === 'features' ? file.split('/')[1] : undefined);

function packageViolation(file, specifier) {
  const folder = folderOf(file);
  if (folder === 'idempotency' && !specifier.startsWith('node:')) return 'idempotency imports no package';
  if (specifier.startsWith('devtools-protocol') && folder !== 'browser') return 'only browser knows CDP';
  return undefined;
}

function layerViolation(file, target) {
  const [from, to] = [folderOf(file), folderOf(target)];
  const feature = featureOf(target);
  if (feature && feature !== featureOf(file)) {
    if (featureOf(file)) return 'a feature imports no other feature; move what both need up';
    if (target !== `features/${feature}/index.ts`) return 'a feature is reached only through its index.ts';
  }
  if (from === to) return undefined;
  if (from === 'idempotency') return 'idempotency imports nothing from the other folders';
  if (rowOf(from) < 0) return `${from} has no row in scripts/check-imports.mjs`;
  return rowOf(to) >= 0 && rowOf(to) < rowOf(from) ? undefined : `${from} may not import from ${to}`;
}

/** One cycle for each import that closes one. Type imports and dynamic imports count too. */
function cyclesOf(graph) {
  const [cycles, done, path] = [[], new Set(), []];
  const visit = (file) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    if (path.includes(file) || done.has(file)) return;
    path.push(file);
    for (const target of graph.get(file) ?? []) visit(target);
    done.add(path.pop());
  };
  for (const file of graph.keys()) visit(file);
  return cycles;
}

const files = readdirSync('src', { recursive: true })
  .filter((name) => /\.tsx?$/.test(name))
  .map((name) => name.replaceAll('\\', '/'));
const graph = new Map(files.map((file) => [file, new Set()]));
const problems = [];
for (const file of files) {
  const imports = readFileSync(`src/${file}`, 'utf8').matchAll(/(?:\bfrom |\bimport\(\s*|^import )'([^']+)'/gm);
  for (const [, specifier] of imports) {
    const target = specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : undefined;
    if (target) graph.get(file).add(target);
    const reason = target ? layerViolation(file, target) : packageViolation(file, specifier);
    if (reason) problems.push(`src/${file}: ${specifier}: ${reason}`);
  }
}
for (const cycle of cyclesOf(graph)) problems.push(`import cycle: ${cycle.join(' → ')}`);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length ? 1 : 0;

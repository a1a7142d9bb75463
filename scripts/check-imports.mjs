// Enforces the architecture: a folder of src/ imports only from rows above its own.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const ROWS = [
  ['core'],
  ['system'],
  ['formats'],
  ['browser'],
  ['harness'],
  ['steps'],
  ['session', 'doctor', 'contract', 'drill'],
  ['suite', 'routine', 'check'],
  ['eval', 'init'],
  ['report'],
  ['evidence'],
  ['inspector', 'library'],
  ['cli', 'playwright', 'index.ts'],
];
const rowOf = (room) => ROWS.findIndex((row) => row.includes(room));
const roomOf = (file) => relative('src', file).split(sep)[0];

function objection(file, specifier) {
  const room = roomOf(file);
  if (!specifier.startsWith('.')) {
    if (room === 'idempotency' && !specifier.startsWith('node:')) return 'idempotency imports no package';
    if (specifier.startsWith('devtools-protocol') && room !== 'browser') return 'only browser knows CDP';
    return undefined;
  }
  const target = roomOf(join(dirname(file), specifier));
  if (target === room) return undefined;
  if (room === 'idempotency') return 'idempotency imports nothing from the other folders';
  if (rowOf(room) < 0) return `${room} has no row in scripts/check-imports.mjs`;
  return rowOf(target) >= 0 && rowOf(target) < rowOf(room) ? undefined : `${room} may not import from ${target}`;
}

const problems = readdirSync('src', { recursive: true })
  .filter((name) => /\.tsx?$/.test(name))
  .map((name) => join('src', name))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:\bfrom |\bimport\(|^import )'([^']+)'/gm)].flatMap(([, specifier]) => {
      const reason = objection(file, specifier);
      return reason ? [`${file}: ${specifier}: ${reason}`] : [];
    }),
  );

for (const problem of problems) console.error(problem);
process.exitCode = problems.length ? 1 : 0;

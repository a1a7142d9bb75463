// Builds dist/. With --no-types it leaves out the declarations, which only a published package needs.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { pruneDeclarations } from './support/declarations.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));
const shared = { bundle: true, format: 'esm', outdir: 'dist', logLevel: 'warning' };

/** dist/schemas/FORMAT.json, from the same zod schemas that read the files. */
async function writeEditorSchemas() {
  const outfile = 'dist/schemas/maker.mjs';
  await build({
    entryPoints: ['src/formats/editor-schemas.ts'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    outfile,
  });
  const { editorSchemas } = await import(new URL(`../${outfile}`, import.meta.url));
  rmSync(outfile);
  for (const [name, schema] of editorSchemas())
    writeFileSync(`dist/schemas/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
}

await Promise.all([
  writeEditorSchemas(),
  // Split into chunks, so that a command loads only the code it uses.
  build({
    ...shared,
    entryPoints: present({
      cli: 'src/cli/main.ts',
      'session-server': 'src/session/server-main.ts',
      index: 'src/index.ts',
      playwright: 'src/playwright/index.ts',
    }),
    platform: 'node',
    target: 'node20',
    packages: 'external',
    splitting: true,
  }),
  // These ship into users' servers and pages, so each is one file that imports nothing of ours.
  build({
    ...shared,
    entryPoints: present({ idempotency: 'src/idempotency/index.ts', 'idempotency-page': 'src/idempotency/page.ts' }),
    platform: 'neutral',
    target: 'es2022',
    external: ['node:*'],
  }),
  // A folder's ui/main.tsx becomes dist/ui/FOLDER.js, and the CSS that it imports dist/ui/FOLDER.css.
  build({
    ...shared,
    entryPoints: present(
      Object.fromEntries(readdirSync('src').map((room) => [`ui/${room}`, `src/${room}/ui/main.tsx`])),
    ),
    format: 'iife',
    platform: 'browser',
    target: 'es2022',
    minify: true,
  }),
]);

if (existsSync('dist/cli.js')) chmodSync('dist/cli.js', 0o755);
if (!process.argv.includes('--no-types')) {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], {
    stdio: 'inherit',
  });
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  pruneDeclarations(
    'dist/types',
    Object.values(exports).flatMap(({ types }) => types ?? []),
  );
}

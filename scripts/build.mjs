// Builds dist/. With --no-types it skips the steps that only a published package needs.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { pruneDeclarations } from './support/declarations.mjs';
import { compactInlined, inlining, noticesOf } from './support/inlined.mjs';
import { requireBuiltins, startChunk } from './support/start-chunk.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const shared = { bundle: true, format: 'esm', outdir: 'dist', logLevel: 'warning', metafile: true };

/** dist/schemas/FORMAT.json, from the same zod schemas that read the files. Returns the config's TypeScript type. */
async function writeEditorSchemas() {
  const outfile = 'dist/schemas/maker.mjs';
  await build({
    entryPoints: ['src/api/editor-schemas.ts'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    outfile,
  });
  const { editorSchemas, schemaType } = await import(new URL(`../${outfile}`, import.meta.url));
  rmSync(outfile);
  for (const [name, schema] of await editorSchemas())
    writeFileSync(`dist/schemas/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
  return schemaType('UserConfig', JSON.parse(readFileSync('dist/schemas/config.json', 'utf8')));
}

const [configType, ...builds] = await Promise.all([
  writeEditorSchemas(),
  // Split into chunks, so that a command loads only the code it uses.
  build({
    ...shared,
    ...inlining,
    inject: startChunk.inject,
    plugins: [startChunk.plugin, ...inlining.plugins],
    entryPoints: {
      cli: 'src/cli/main.ts',
      'session-server': 'src/session/server-main.ts',
      index: 'src/index.ts',
      playwright: 'src/playwright/index.ts',
    },
    platform: 'node',
    target: 'node20',
    splitting: true,
  }),
  // These ship into users' servers and pages, so each is one file that imports nothing of ours.
  build({
    ...shared,
    entryPoints: { idempotency: 'src/idempotency/index.ts', 'idempotency-page': 'src/idempotency/page.ts' },
    platform: 'neutral',
    target: 'es2022',
    external: ['node:*'],
  }),
  // The pages that we draw. The CSS that one imports lands beside its script.
  build({
    ...shared,
    entryPoints: { 'ui/report': 'src/ui/report/main.tsx', 'ui/inspector': 'src/ui/inspector/main.tsx' },
    format: 'iife',
    platform: 'browser',
    target: 'es2022',
    minify: true,
  }),
]);

writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesOf(builds));
requireBuiltins(builds[0]);
chmodSync('dist/cli.js', 0o755);
if (!process.argv.includes('--no-types')) {
  await compactInlined(builds[0]);
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], {
    stdio: 'inherit',
  });
  writeFileSync('dist/types/library/config-type.d.ts', configType);
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  pruneDeclarations(
    'dist/types',
    Object.values(exports).flatMap(({ types }) => types ?? []),
  );
}

// Most packages are built into dist/: one file loads in a fraction of the time of their hundreds, and takes a fraction
// of their space. Only the `dependencies` of package.json, which need files of their own, are left to Node.js.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { transform } from 'esbuild';

const { dependencies, peerDependencies } = JSON.parse(
  readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
);
const EXTERNAL = Object.keys({ ...dependencies, ...peerDependencies });
const isExternal = (path) => EXTERNAL.some((name) => path === name || path.startsWith(`${name}/`));

/** Build options that inline every other package. */
export const inlining = {
  mainFields: ['module', 'main'],
  // Some of them are CommonJS, and ask for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule;' },
  plugins: [
    {
      name: 'inlining',
      setup(build) {
        build.onResolve({ filter: /^[@\w][^:]*$/ }, ({ path, importer, kind }) => {
          if (kind === 'dynamic-import' && /^(yaml|ajv.*|picocolors)$/.test(path)) {
            return {
              errors: [{ text: `Once inlined, import('${path}') has no named exports. Import it statically.` }],
            };
          }
          const inside = !isExternal(path) || kind === 'entry-point' || !importer.startsWith(resolve('src'));
          return inside ? undefined : { external: true };
        });
        // Every command with a page loads this parser, and most of its text is comments.
        build.onLoad({ filter: /node_modules[\\/]graphql[\\/].*\.m?js$/ }, async ({ path }) => ({
          contents: (await transform(readFileSync(path, 'utf8'), { minify: true })).code,
        }));
        // Our messages are in English, and zod's other languages are most of its size.
        build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
          contents: 'export { default as en } from "./en.js";',
        }));
      },
    },
  ],
};

/** Minifies the chunks that hold almost only inlined packages. Ours stay readable. */
export async function compactInlined({ metafile }) {
  const compact = async ([file, { bytes, inputs }]) => {
    const inlined = Object.entries(inputs).filter(([name]) => name.includes('node_modules/'));
    if (inlined.reduce((sum, [, { bytesInOutput }]) => sum + bytesInOutput, 0) < 0.9 * bytes) return;
    writeFileSync(
      file,
      (await transform(readFileSync(file, 'utf8'), { minify: true, format: 'esm', lineLimit: 500 })).code,
    );
  };
  await Promise.all(Object.entries(metafile.outputs).map(compact));
}

/** The licence of each package that the builds took code from. */
export function noticesOf(builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const terms = file ? readFileSync(join(folder, file), 'utf8').trim() : `Licensed under ${license}.`;
    return `${name} ${version}\n\n${terms}\n`;
  });
  return [...new Set(notices)].join(`\n${'-'.repeat(80)}\n\n`);
}

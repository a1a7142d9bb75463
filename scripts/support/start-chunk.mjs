// A command in an open session is over in a few milliseconds, so loading its code is most of its time.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** These, with all that they import, are what such a command needs. The library never loads the second group. */
const NEEDED = {
  'start-chunk': [
    'api/envelope.ts',
    'report/calling.ts',
    'runtime/target.ts',
    'semantics/redact.ts',
    'session/client.ts',
    'util/package.ts',
    'util/style.ts',
    'util/suggest.ts',
  ],
  'cli-chunk': ['cli/calling.ts', 'cli/command.ts', 'cli/json-argument.ts', 'cli/print.ts'],
};

/**
 * esbuild makes a chunk for each set of entry points that share a file: here some thirty. Once every file imports the
 * needed ones, those are all in one set.
 */
export const startChunk = {
  inject: ['start-chunk'],
  plugin: {
    name: 'start-chunk',
    setup(build) {
      build.onResolve({ filter: /^(start|cli)-chunk$/ }, ({ path }) => ({ path, namespace: 'start-chunk' }));
      build.onLoad({ filter: /./, namespace: 'start-chunk' }, ({ path }) => ({
        contents: NEEDED[path].map((file) => `import './${file}';`).join('\n'),
        resolveDir: resolve('src'),
      }));
      build.onLoad({ filter: /[\\/]src[\\/]cli[\\/].*\.ts$/ }, ({ path }) => ({
        contents: `${readFileSync(path, 'utf8')}\nimport 'cli-chunk';`,
        loader: 'ts',
      }));
      // commander loads child_process for a feature that we do not use.
      build.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
        /[\\/]commander[\\/]/.test(importer) ? { path: 'unused', namespace: 'unused' } : undefined,
      );
      build.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
    },
  },
};

/** Importing a built-in module runs all its lazy getters: `node:fs` then loads its streams. `require` does not. */
export function requireBuiltins({ metafile }) {
  const needed = Object.values(NEEDED).flat();
  for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
    if (!needed.some((each) => `src/${each}` in inputs)) continue;
    const code = readFileSync(file, 'utf8').replace(
      /^import (\{[^{}]*\}) from ("node:\w+");$/gm,
      (_, names, module) => `const ${names.replaceAll(' as ', ': ')} = require(${module});`,
    );
    writeFileSync(file, code);
  }
}

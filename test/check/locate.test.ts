import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { site } from '../support/site.ts';

const FILES = {
  'node_modules/hook/index.js': `export const register = (tool) => document.modelContext.registerTool(tool);
    export const useTool = (tool) => setTimeout(() => register(tool));
    export const trim = (text) => text.trim();`,
  'src/main.ts': "import './direct.ts';\nimport './hooked.ts';",
  'src/direct.ts': `import { register, trim } from 'hook';
register({ name: 'direct', description: 'Trims a text.',
  execute: (): string => trim(undefined) });`,
  'src/hooked.ts': `import { useTool } from 'hook';

useTool({
  name: 'hooked', description: 'TODO', execute: () => 1 });`,
  'dist/index.html': '<script src="app.js"></script>',
};

function built(sourcemap: true | 'inline') {
  const made = project(FILES);
  const options = { bundle: true, minify: true, sourcemap, outfile: 'dist/app.js', absWorkingDir: made.dir };
  buildSync({ entryPoints: ['src/main.ts'], ...options });
  return made;
}
const places = ({ data }) => data.findings.map(({ rule, source }) => `${rule} ${source?.file}:${source?.line}`);
const OWN_FILES = ['valid-input-crashes src/direct.ts:3', 'description-missing src/hooked.ts:4'];

test("findings point through a source map at the user's file, past a hook", async () => {
  expect(places(await built(true).json(['check', './dist/']))).toEqual(OWN_FILES);
});

test('an inline map from a server leads to the files of the project, and a broken one to the script', async () => {
  const { json, read } = built('inline');
  const { url } = await site({
    '/': FILES['dist/index.html'],
    '/app.js': read('dist/app.js'),
    '/broken/': FILES['dist/index.html'],
    '/broken/app.js': read('dist/app.js').replace(/base64,.{20}/, 'base64,'),
  });
  expect(places(await json(['check', url]))).toEqual(OWN_FILES);
  const { data } = await json(['check', `${url}broken/`, '--no-calls']);
  expect(data.findings).toMatchObject([{ source: { url: `${url}broken/app.js`, line: 1 } }]);
});

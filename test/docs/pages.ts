import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { ROOT } from '../support/project.ts';

export const PAGES = globSync(
  ['README.md', 'CONTRIBUTING.md', 'docs/*.md', 'examples/*/README.md', 'skills/*/SKILL.md'],
  {
    cwd: ROOT,
  },
).sort();

export const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

const blocksOf = (page: string) =>
  [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```/gms)].map(([, language, code]) => ({ language, code }));

/** The page's shell lines that run webmcp-proof. */
export function commandsOf(page: string) {
  return blocksOf(page)
    .flatMap(({ language, code }) => (language === 'sh' ? code.replaceAll('\\\n', '').split('\n') : []))
    .map((line) => line.replace(/^npx /, ''))
    .filter((line) => /(^|\| )webmcp-proof /.test(line));
}

/** The blocks whose first line is a comment with a file's name. */
export function filesOf(page: string) {
  return blocksOf(page).flatMap(({ code }) => {
    const [, name] = /^(?:#|\/\/) ([\w.-]+\.\w+)\n/.exec(code) ?? [];
    return name ? [{ name, code }] : [];
  });
}

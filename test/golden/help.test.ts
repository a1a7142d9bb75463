// After an intended change: npx vitest run test/golden -u, then review the diff.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startCli } from '../support/project.ts';

/** The help of a command and of each command that it lists, by file name. */
async function helpPages(command: string[] = []): Promise<[name: string, text: string][]> {
  const { code, stdout } = await startCli([...command, '--help']).done;
  expect(code).toBe(0);
  const sections = stdout.split(/^(?=\S.*:\n)/m);
  const listed = sections
    .filter((section) => !/^(Usage|Arguments|.*Options|Examples?):/i.test(section))
    .flatMap((section) => section.match(/(?<=^ {2})(?!help )[a-z]+(?=( [[<]\S+)* {2})/gm) ?? []);
  // The global options are the same everywhere, so only the top-level file holds them.
  const own = sections.filter((section) => !section.startsWith('Global Options:')).join('');
  const pages: [string, string][] = [[`${command.join('-') || 'webmcp-proof'}.txt`, own]];
  for (const name of listed) pages.push(...(await helpPages([...command, name])));
  return pages;
}

test('--help of every command', async () => {
  const pages = await helpPages();
  for (const [name, text] of pages) await expect.soft(text).toMatchFileSnapshot(`help/${name}`);
  const names = pages.map(([name]) => name);
  expect(names).toContain('routine-run.txt');
  const orphans = readdirSync(new URL('help', import.meta.url)).filter((name) => !names.includes(name));
  expect(orphans).toEqual([]);
});

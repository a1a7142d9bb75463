// Follows a docs page as a reader would: saves its files, applies its diffs and runs its commands, in their order.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * A block that starts with a comment naming a file is saved. A `diff` edits the last HTML file. A `text` block must be
 * part of the last command's output. `run(line, exitCode)` runs a line of an `sh` block, and resolves to its output.
 */
export async function walkThrough(page, dir, run) {
  let [site, output] = ['', ''];
  for (const [, language, code] of readFileSync(page, 'utf8').matchAll(/^```(\w+)\n(.*?)\n```/gms)) {
    if (language === 'sh') {
      for (const line of code.split('\n')) output = await run(line, Number(/# exits (\d)/.exec(line)?.[1] ?? 0));
    } else if (language === 'text') {
      assert.ok(output.includes(code), `${page} shows "${code}", but the output was:\n${output}`);
    } else if (language === 'diff') {
      const [before, after] = code.split('\n').map((line) => line.slice(2));
      assert.ok(readFileSync(site, 'utf8').includes(before), `${site} has no line "${before}".`);
      writeFileSync(site, readFileSync(site, 'utf8').replace(before, after));
    } else {
      const file = join(dir, /^(?:#|<!--) (\S+)/.exec(code)[1]);
      if (language === 'html') site = file;
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${code}\n`);
    }
  }
}

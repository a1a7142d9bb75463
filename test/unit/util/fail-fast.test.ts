import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { failFastScript } from '../../../src/util/fail-fast.ts';

describe.skipIf(process.platform === 'win32').each(['sh', 'bash'])('in %s', (shell) => {
  const run = (script) => spawnSync(shell, ['-c', failFastScript(`${script}\necho end`)], { encoding: 'utf8' });

  test.each([
    'false && true',
    "false && true # it's a comment",
    'false &&\n  # why\n  true',
    'false \\\n  && true 2>&1',
    'false && true; true',
    '! true',
    '(false && true)',
    'false && { true; }',
    'false && if true; then true; fi',
    'for step in false true; do $step && true; done',
    'case a in\n  a) false && true ;;\nesac',
    'f() {\n  false && true\n  true\n}\nf',
    "cat >/dev/null <<'EOF'\nit's\nEOF\nfalse && true",
    'false && echo exit',
  ])('%j stops the script', (script) => {
    expect(run(script)).toMatchObject({ status: 1, stdout: '' });
  });

  test.each([
    ['true && echo a', 'a\n'],
    ['false && true || echo a', 'a\n'],
    ['! false', ''],
    ['false && exit 1', ''],
    ['false && { echo no; exit 1; }', ''],
    ['if false && true; then echo a; else echo b; fi', 'b\n'],
    ['while false && true\ndo echo a; done', ''],
    ['for x in a b; do [ $x = a ] && continue; echo $x; done', 'b\n'],
    ['set +e\nfalse && true\necho $?', '1\n'],
    ['echo "a && b\nc" \'d && e\nf\' a#b', 'a && b\nc d && e\nf a#b\n'],
    ['true && cat <<-EOF\n\ta && b\n\tEOF', 'a && b\n'],
    ['echo $(true && echo a) $((1 && 2)) ${#0}x | cut -c1-3', 'a 1\n'],
    ['true && true &\nwait', ''],
  ])('%j runs as written', (script, printed) => {
    expect(run(script)).toMatchObject({ status: 0, stdout: `${printed}end\n`, stderr: '' });
  });

  test('the exit code is kept, and the line is named', () => {
    expect(run('true\n(exit 7) && true')).toMatchObject({
      status: 7,
      stderr: expect.stringContaining('Line 2 failed'),
    });
  });
});

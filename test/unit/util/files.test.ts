import { lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeFileAtomic } from '../../../src/util/files.ts';
import { project } from '../../support/project.ts';

test('writes through a link, and leaves no draft where it cannot write', () => {
  const { path, read, dir } = project({ 'real.txt': 'old', 'folder/kept': '' });
  symlinkSync(path('real.txt'), path('link.txt'));
  writeFileAtomic(path('link.txt'), 'new');
  expect([read('real.txt'), lstatSync(path('link.txt')).isSymbolicLink()]).toEqual(['new', true]);
  expect(() => writeFileAtomic(path('folder'), 'x')).toThrow('a folder or file is in the way');
  expect(readdirSync(dir).sort()).toEqual(['folder', 'link.txt', 'real.txt']);
});

import { expect, test } from 'vitest';
import { SourceLocator } from '../../../src/util/source-locator.ts';
import { repository } from '../../evidence/support.ts';
import { project } from '../../support/project.ts';

const AT = { line: 40, column: 7 };

test('a path or a URL becomes a file of the repository, from its root', () => {
  const { path } = repository([], {
    '.gitignore': 'dist',
    'web/package.json': {},
    'web/dist/index.html': '',
    'web/a b.webmcp.yaml': 'name: "book"',
    'web/src/tools.ts': `// Tools\nregister({ name: 'book' });\nregister({ name: "book_twice" }, { name: 'shared' });`,
    'web/src/tools.test.ts': `fake({ name: 'book' })`,
    'web/public/my shop/index.html': `\n\n<form toolName="pay"></form>`,
    'web/public/other.js': `register({ name: 'shared' })`,
  });
  const locator = new SourceLocator(path('web'));
  const locate = (...given) => {
    const { file, position } = locator.locate(...given);
    return position ? `${file}:${position.line}` : file;
  };
  expect(locate('a b.webmcp.yaml', AT)).toBe('web/a b.webmcp.yaml:40');
  expect(locate('http://shop.test/assets/index-4f2a.js?v=1', AT, 'book')).toBe('web/src/tools.ts:2');
  expect(locate('dist/index.html', AT, 'pay')).toBe('web/public/my shop/index.html:3');
  expect(locate('dist/index.html', AT, 'unknown')).toBe('web/dist/index.html:40');
  expect(locate('http://shop.test/other.js', AT, 'shared')).toBe('web/public/other.js:1');
  expect(locate('http://shop.test/my%20shop/')).toBe('web/public/my shop/index.html');
  // Declared twice, or nowhere: no guess.
  expect(locate('http://shop.test/bundle.js', AT, 'shared')).toBe('web/package.json');
  expect(locate('http://shop.test/bundle.js', AT, 'b.ok')).toBe('web/package.json');
  expect(locate('/trainings')).toBe('web/package.json');
});

test('without a repository it is still relative', () => {
  const locator = new SourceLocator(project({ 'a.html': '' }).dir);
  expect(locator.locate('a.html', AT)).toEqual({ file: 'a.html', position: AT });
  expect(locator.locate('https://shop.test//js/app.js', AT, 'book')).toEqual({ file: 'js/app.js' });
});

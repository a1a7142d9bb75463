import { expect, test } from 'vitest';
import { printable } from '../../../src/util/text.ts';

test('text cannot give orders to a terminal or a CI runner', () => {
  expect(printable('a\u001b[2J\r\n  ::stop-commands::x ##[error]')).toBe(
    'a\\u001b[2J\n  \\u003a:stop-commands::x #\\u0023[error]',
  );
  expect(printable('std::vector ## Title שלום 😀')).toBe('std::vector ## Title שלום 😀');
  expect(JSON.parse(printable(JSON.stringify('\\##[a]\u009b')))).toBe('\\##[a]\u009b');
});

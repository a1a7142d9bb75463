import { expect, test } from 'vitest';
import { isLoopback, matchesRoute } from '../../../src/model/routes.ts';
import { compilePattern, testRegex } from '../../../src/util/regex.ts';
import { thrown } from '../../support/properties.ts';

test.each([
  ['/api/book', 'POST http://a.test/api/book?x=1', true],
  ['/api/book', 'POST http://a.test/api/book/', true],
  ['/api/book/', 'POST http://a.test/api/book', true],
  ['/api/book', 'POST http://a.test/api/bookings', false],
  ['/api/book', 'POST http://a.test/v2/api/book', false],
  ['post /api/book', 'POST http://a.test/api/book', true],
  ['GET /api/book', 'POST http://a.test/api/book', false],
  ['/', 'GET http://a.test/', true],
  ['/', 'GET http://a.test/a', false],
  ['/api/*', 'GET http://a.test/api/1', true],
  ['/api/*', 'GET http://a.test/api/1/seats', false],
  ['/api/**', 'GET http://a.test/api/1/seats', true],
  ['**/seats', 'GET http://a.test/api/1/seats', true],
  ['/a.json', 'GET http://a.test/a-json', false],
  ['/find?q=*', 'GET http://a.test/find?q=x', true],
  ['/find?q=*', 'GET http://a.test/find', false],
  ['/café/my menu', 'GET http://a.test/caf%C3%A9/my%20menu', true],
  ['/caf%C3%A9', 'GET http://a.test/café', true],
  ['/a/b', 'GET http://a.test/a%2Fb', false],
  ['/a', 'GET http://a.test/%E0%A4', false],
  ['https://*.stats.test/**', 'POST https://eu.stats.test/hit', true],
  ['https://*.stats.test/**', 'POST https://other.test/x.stats.test/', false],
  ['*.stats.test/**', 'POST https://eu.stats.test/hit', true],
  ['*.stats.test/**', 'POST https://other.test/x.stats.test/', false],
  ['*://a.test/api', 'POST https://a.test/api', true],
  ['*/api/book', 'POST https://a.test/api/book', true],
  ['*/book', 'POST https://a.test/api/book', false],
  ['POST *', 'POST https://a.test/api/book', true],
  ['POST *', 'GET https://a.test/api/book', false],
  ['/a', 'GET no-url', false],
])('%s on %s is %s', (route, request, fits) => {
  expect(matchesRoute(route, ...request.split(' '))).toBe(fits);
});

test('loopback is told from its look-alikes', () => {
  const hosts = (text) => text.split(' ').map((host) => isLoopback(`http://${host}/`));
  expect(hosts('localhost:3000 shop.localhost 127.0.0.2 [::1] 127.1')).not.toContain(false);
  expect(hosts('localhost.shop.test 127.0.0.1.shop.test notlocalhost localhost@shop.test')).not.toContain(true);
});

test('a pattern with flags gives the same answer each time', () => {
  const regex = compilePattern('(?gi)a');
  expect([testRegex(regex, 'A'), testRegex(regex, 'A'), testRegex(regex, 'b')]).toEqual([true, true, false]);
  expect(thrown(() => compilePattern('(?x)a'))).toMatchObject({ code: 'invalid_pattern', exitCode: 2 });
});

test('a pattern that backtracks without end is given up', () => {
  expect(thrown(() => testRegex(/^(a+)+$/, `${'a'.repeat(64)}!`)).code).toBe('pattern_too_slow');
  expect(testRegex(/a/, 'a')).toBe(true);
});

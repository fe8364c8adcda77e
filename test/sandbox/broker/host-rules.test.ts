import { expect, test } from 'vitest';
import { isDenied, isPublicAddress, listingOf, parseAuthority } from '../../../src/sandbox/broker/host-rules.js';

test.each([
  ['shop.test', 'shop.test', 443, 'by_name'],
  ['shop.test', 'shop.test', 80, 'by_name'],
  ['shop.test', 'shop.test', 22, null],
  ['Shop.TEST', 'shop.test', 443, 'by_name'],
  ['shop.test', 'www.shop.test', 443, null],
  ['shop.test:8080', 'shop.test', 8080, 'by_name'],
  ['shop.test:8080', 'shop.test', 443, null],
  ['shop.test:80', 'shop.test', 443, null],
  ['*.shop.test', 'a.b.shop.test', 443, 'by_wildcard'],
  ['*.shop.test', 'shop.test', 443, null],
  ['*.shop.test', 'workshop.test', 443, null],
  ['*.shop.test:8443', 'a.shop.test', 8443, 'by_wildcard'],
  ['[::1]:8080', '::1', 8080, 'by_name'],
])('the entry %s lists %s:%i as %s', (entry, host, port, listing) => {
  expect(listingOf({ host, port }, [entry])).toBe(listing);
});

test('a denied host is denied on every port unless the entry names one', () => {
  expect(isDenied({ host: 'model.test', port: 8443 }, ['model.test'])).toBe(true);
  expect(isDenied({ host: 'localhost', port: 5432 }, ['localhost:11434'])).toBe(false);
});

test('every spelling of a host reads the same', () => {
  expect(parseAuthority('Shop.Test.:443')).toEqual({ host: 'shop.test', port: 443 });
  expect(parseAuthority('0x7f.1')).toEqual({ host: '127.0.0.1', port: null });
});

test.each(['', '.', 'a@shop.test', 'shop.test/path', 'shop.test:99999', 'shop test'])('"%s" is no host', (text) => {
  expect(parseAuthority(text)).toBeNull();
});

test.each([
  '127.0.0.1',
  '0.0.0.0',
  '10.1.2.3',
  '169.254.1.1',
  '100.64.0.1',
  '::1',
  'fe80::1',
  'fd00::1',
  '::ffff:10.0.0.1',
])('%s is not a public address', (address) => expect(isPublicAddress(address)).toBe(false));

test.each(['11.22.33.44', '::ffff:11.22.33.44', '2a00::1'])('%s is a public address', (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

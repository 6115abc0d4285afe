import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkUrl, isPrivateAddress, resolveChecked } from '../../src/web/http/guard.ts';
import { retryAfterMs } from '../../src/web/http/pacing.ts';
import { typedUrl } from '../../src/web/http/typed-url.ts';

// Nothing here opens a connection, and no real resolver is asked.
const answering = (...addresses: string[]) => ({
  allowPrivate: false,
  lookup: async () => addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 })),
});
const PUBLIC = '93.184.215.14';

test.for(
  `127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0x7f.1 127.0.0.1. ①②⑦.0.0.1 %31%32%37.0.0.1 0 0.0.0.0 10.1.2.3 172.16.0.1
  192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 localhost LOCALHOST. app.localhost [::1] [::]
  [::ffff:127.0.0.1] [::ffff:a00:1] [::127.0.0.1] [::ffff:0:7f00:1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:7f00:1::]
  [2001::1] [fe80::1] [fec0::1] [fd00::1] [ff02::1]`.split(/\s+/),
)('%s is refused, unless private addresses are allowed', async (host) => {
  const { hostname } = checkUrl(`http://${host}/`);
  await expect(resolveChecked(hostname, answering(PUBLIC))).rejects.toMatchObject({ code: 'private_network' });
  expect(await resolveChecked(hostname, { ...answering(PUBLIC), allowPrivate: true })).not.toEqual([]);
});

test.for([PUBLIC, '172.32.0.1', '100.128.0.1', '2606:2800:21f::1', `::ffff:${PUBLIC}`, `64:ff9b::${PUBLIC}`])(
  '%s is public',
  (address) => expect(isPrivateAddress(address)).toBe(false),
);

test('an IPv4 address is judged the same in each of its IPv6 forms', () => {
  const property = fc.property(fc.ipV4(), (ip) =>
    [`::ffff:${ip}`, `64:ff9b::${ip}`].every((form) => isPrivateAddress(form) === isPrivateAddress(ip)),
  );
  expect(fc.check(property, { seed: 21, numRuns: 500 }).counterexample).toBeNull();
});

test('one private answer among public ones refuses the name', async () => {
  await expect(resolveChecked('site.example', answering(PUBLIC, 'fe80::1%eth0'))).rejects.toThrow(/fe80::1/);
});

test.for([
  ['example.com', 'https://example.com/'],
  [' <https://example.com/a b> \n', 'https://example.com/a%20b'],
  ['"HTTP://Example.com"', 'http://example.com/'],
  ['//example.com/a', 'https://example.com/a'],
  ['example.com:8443/a?to=http://b', 'https://example.com:8443/a?to=http://b'],
  ['example.com/@me', 'https://example.com/@me'],
  ['localhost:3000', 'http://localhost:3000/'],
  ['[::1]:3000', 'http://[::1]:3000/'],
  ['bücher.example/ü', 'https://xn--bcher-kva.example/%C3%BC'],
])('%j is read as %s', ([typed, href]) => expect(typedUrl(typed!).href).toBe(href));

test.for([
  ['two words', 'invalid_url'],
  ['./page.html', 'invalid_url'],
  ['/tmp/page.html', 'invalid_url'],
  ['https://', 'invalid_url'],
  ['file:///tmp/page.html', 'unsupported_scheme'],
  ['ftp://example.com', 'unsupported_scheme'],
  ['data:text/html,hi', 'unsupported_scheme'],
  ['mailto:me@example.com', 'unsupported_scheme'],
  ['https://me:hunter2@example.com', 'credential_url'],
  ['me:hunter2@example.com/a', 'credential_url'],
  ['https://me:hunter2@exa mple.com', 'invalid_url'],
])('%s is refused as %s, and no password is repeated', ([typed, code]) => {
  expect(() => typedUrl(typed!)).toThrow(
    expect.objectContaining({ code, message: expect.not.stringContaining('hunter2') }),
  );
});

test('whatever is typed gives an http address or a refusal', () => {
  const property = fc.property(
    fc.oneof(fc.string(), fc.webUrl({ authoritySettings: { withUserInfo: true } })),
    (typed) => {
      try {
        return /^https?:\/\/[^/@]+\//.test(typedUrl(typed).href);
      } catch (error: any) {
        return ['invalid_url', 'unsupported_scheme', 'credential_url'].includes(error.code);
      }
    },
  );
  expect(fc.check(property, { seed: 21, numRuns: 500 }).counterexample).toBeNull();
});

test('Retry-After is read as seconds or as a date', () => {
  const now = Date.parse('2030-01-01T00:00:00Z');
  const headers = ['7', 'Tue, 01 Jan 2030 00:00:09 GMT', 'Mon, 31 Dec 2029 00:00:00 GMT', 'soon', undefined];
  expect(headers.map((header) => retryAfterMs(header, now))).toEqual([7000, 9000, 0, undefined, undefined]);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REDACTED, redactTokens, redactUrl } from '../../src/base/secrets/redact.ts';

const MARK = 'mark9Zq81x';

test.for([
  `https://a.test/?page=2&access_token=${MARK}#top`,
  `https://a.test/#id_token=${MARK}`,
  `https://a.test/callback?code=${MARK}`,
  `https://a.test/?X-Amz-Signature=${MARK}`,
  `https://me:${MARK}@a.test/`,
  `https://me:p@${MARK}@a.test/`,
  `https://ghp_${MARK}${MARK}@a.test/`,
  `https://ghp_${MARK}${MARK}:x-oauth-basic@a.test/`,
  `<a href="/callback?state=1&amp;code=${MARK}">`,
  `code=${MARK}&code_verifier=${MARK}&device_code=${MARK}`,
  `{"grant_type":"authorization_code","code":"${MARK}"}`,
  `SAMLResponse=${MARK}`,
  `https://a.test/?next=%2Fhome%3Ftoken%3D${MARK}`,
  `https://a.test/?next=/home?apiKey=${MARK}`,
  `Authorization: Bearer ${MARK}`,
  `Authorization: Basic ${MARK}`,
  `{"authorization":"Token ${MARK}"}`,
  `https://a.test/?key=${MARK}`,
  `https://a.test/?sid=${MARK}`,
  `Cookie: theme=dark; a=${MARK}`,
  `{user: ada, password: ${MARK}}`,
  `user%5Bpassword%5D=${MARK}&name=ada`,
  `{"body":"{\\"token\\":\\"${MARK}\\"}"}`,
  `--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n${MARK}\r\n--b--`,
  `--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n${MARK}`,
  `eyJhbGciOiJIUzI1NiJ9.${MARK}.c2ln`,
])('the secret in %j is hidden, once', (text) => {
  expect(redactUrl(text)).not.toContain(MARK);
  expect(redactUrl(text)).toContain(REDACTED);
  expect(redactUrl(redactUrl(text))).toBe(redactUrl(text));
});

test.for([
  'https://a.test:8080/search?q=shoes&keyword=red&author=ada&code=404#top',
  'https://a.test/?key=title&sortKey=created_at&session=morning&ticket=OPS-1234&sid=42&tokenizer=bpe&code=javascript',
  '{"key": "firstName", "row_key": "photos/2024/cat.jpg"}',
  'https://a.test:8080?from=ada@example.com',
  'https://ip-10-0-0-1-eu-west-internal:8080/',
  '{"code":"E1234_NOT_FOUND"}',
  'ada@example.com made 502eaf4c8e54bb2df828012d36738609343a9a68',
  '{"has_token": true, "session": null, "password": ""}',
])('%j is left alone', (text) => expect(redactUrl(text)).toBe(text));

test('JSON stays JSON, and loses only its secret', () => {
  const word = fc.stringMatching(/^[a-z ]{0,12}$/);
  fc.assert(
    fc.property(fc.oneof(fc.string({ minLength: 1 }), fc.nat()), word, fc.nat(2), (password, note, indent) => {
      const hidden = redactTokens(JSON.stringify({ note, inner: { password }, after: 1 }, null, indent));

      expect(JSON.parse(hidden)).toEqual({ note, inner: { password: REDACTED }, after: 1 });
    }),
    { seed: 46 },
  );
});

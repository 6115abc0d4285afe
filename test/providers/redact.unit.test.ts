import { expect, test } from 'vitest';
import { redactEvidence } from '../../src/base/secrets/redact.ts';

test.for([
  ['Welcome back, ada.l+chat@mail.example.org!', 'Welcome back, [redacted]!'],
  ['session eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln ends', 'session [redacted] ends'],
  ['Authorization: Bearer abc123def456', 'Authorization: Bearer [redacted]'],
  ['{"token": "s3cr3t-value"}', '{"token": "[redacted]"}'],
  ['Authorization: Basic YWRhOnBsdW1z', 'Authorization: Basic [redacted]'],
  ['sent Basic YWRhOnBsdW1z today', 'sent Basic [redacted] today'],
  ['https://ada:plum@intranet/a', 'https://ada:[redacted]@intranet/a'],
  ['https://a.test/back?code=4/0AbCdEf12', 'https://a.test/back?code=[redacted]'],
  ['session_id=abc123', 'session_id=[redacted]'],
  ['password: p4ss#wo;rd', 'password: [redacted]'],
  ['password=correcthorse', 'password=[redacted]'],
  ['access_token=abc123def456', 'access_token=[redacted]'],
  ['"accessToken":"abc123def456"', '"accessToken":"[redacted]"'],
  ['api_key: sk-abc123def456', 'api_key: [redacted]'],
  [`id ${'a1'.repeat(25)}`, 'id [redacted]'],
])('saved evidence hides the secret in %s', ([text, hidden]) => {
  expect(redactEvidence(text!)).toBe(hidden);
});

test.for([
  'Too many requests. Please wait a few minutes before trying again.',
  'Basic Subscription and Basic requirements',
  'The key point is that a token expires.',
  'https://chatgpt.com/c/6a0097ff-e7e0-83ea-93c2-3a6b88e2a67f',
  '<<<WEBGPT_DONE:20260510T123456Z:8f41c2ab>>>',
])('saved evidence keeps %s', (text) => {
  expect(redactEvidence(text)).toBe(text);
});

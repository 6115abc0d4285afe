import { createCipheriv } from 'node:crypto';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { nonceOf } from '../../machines/round/sentinel.ts';
import { classifyOutgoing, type OutgoingKind } from '../../src/browser/hub/outgoing.ts';
import { PROMPT, SENTINEL } from './support.ts';

const prompt = Buffer.from(`\n\u0001${PROMPT}`);
const encrypted = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(prompt);
const form = (value: string): string => new URLSearchParams({ count: '1', data: value }).toString();
const report = JSON.stringify({ event: 'click', page: 'Größe', note: 'a few plain words '.repeat(20) });

test.for<[string, string | Buffer, OutgoingKind]>([
  ['protobuf', prompt, 'prompt'],
  ['gzip', gzipSync(prompt), 'prompt'],
  ['base64 in a form', form(prompt.toString('base64')), 'prompt'],
  ['base64 for addresses, of zlib, in JSON', JSON.stringify([deflateSync(prompt).toString('base64url')]), 'prompt'],
  ['base64 in lines', JSON.stringify(prompt.toString('base64').replaceAll(/.{64}/g, '$&\r\n')), 'prompt'],
  ['hex', prompt.toString('hex'), 'prompt'],
  ['a cipher', encrypted, 'unreadable'],
  ['a cipher as base64 in a form', form(encrypted.toString('base64')), 'unreadable'],
  ['Brotli', brotliCompressSync(prompt), 'unreadable'],
  ['UTF-16', Buffer.from(PROMPT, 'utf16le'), 'unreadable'],
  ['a list of bytes', JSON.stringify([...prompt]), 'unreadable'],
  ['nothing', '', 'other'],
  ['a plain report', report, 'other'],
  ['that report, gzipped', gzipSync(report), 'other'],
  ['that report, as base64', Buffer.from(report).toString('base64'), 'other'],
])('a body in %s', ([, body, content]) => {
  expect(classifyOutgoing(Buffer.from(body), nonceOf(SENTINEL))).toBe(content);
});

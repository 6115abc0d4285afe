import { unescape } from 'node:querystring';
import { inflated } from '../../src/browser/hub/outgoing.ts';

/** The content, followed by what each run of base64, gzip and percent-encoding in it decodes to, layer by layer. */
export function everythingIn(content: Buffer | string, layersLeft = 6): string {
  const raw = inflated(Buffer.from(content)).toString('latin1');
  const text = `${raw}\n${raw.includes('=') ? unescape(raw.replaceAll('+', ' ')) : ''}`;
  const runs = new Set(layersLeft > 0 ? text.match(/[\w+/-]{12,}/g) : []);
  return [text, ...[...runs].map((run) => everythingIn(Buffer.from(run, 'base64'), layersLeft - 1))].join('\n');
}

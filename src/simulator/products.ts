import { randomUUID } from 'node:crypto';
import { strToU8, zipSync } from 'fflate';
import type { TurnUpdate, Conversation, SendModes } from './conversation.ts';

/** A file or image that the site has made, and how its download goes. */
export interface Product {
  bytes: Uint8Array;
  /** Where the first downloads stop half way, one each: `cut` for good, and a promise until it settles. */
  stalls?: ('cut' | Promise<unknown>)[];
  /** Every download gets this status instead. */
  status?: number;
}

export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

type Steps = (TurnUpdate | { kind: 'pause'; until: number })[];

/** What the site makes besides text. */
export class Products {
  /** Files by their name under /mnt/data, and images by their id. */
  readonly offered = new Map<string, Product>();
  /** The name of each download that began. */
  readonly downloads: string[] = [];
  /** Each project's sources, by its id. */
  readonly sources = new Map<string, { name: string; bytes: Buffer }[]>();
  /** Conversations whose research plan was started by its button. */
  readonly plansStarted: string[] = [];

  /** Offers a file for download, and returns the link that an answer gives for it. */
  file(name: string, product: Product): string {
    this.offered.set(name, product);
    return `[${name}](sandbox:/mnt/data/${encodeURIComponent(name)})`;
  }

  image(product: Product = { bytes: PIXEL }): TurnUpdate {
    const id = `file_${randomUUID().replaceAll('-', '')}`;
    this.offered.set(id, product);
    return { kind: 'image', id };
  }

  /** What an app builder has made of a conversation: a page with the first line of each prompt, unless a script says. */
  appOf({ turns }: Conversation): Uint8Array {
    const page = turns.map(({ prompt }) => prompt.split('\n', 1)[0]).join('\n');
    return this.offered.get('app.zip')?.bytes ?? zipSync({ 'index.html': strToU8(page), 'src/App.tsx': strToU8('') });
  }

  /** The steps of an unscripted answer to a prompt that asks for more than text. */
  stepsFor(prompt: string, modes: SendModes | undefined): Steps | undefined {
    if (modes?.hints.some((hint) => hint.includes('deep_research'))) {
      const report = `# Report\n\nYou asked: ${prompt.split('\n', 1)[0]} \uE200cite\uE202turn0search0\uE201`;
      return [
        { kind: 'research', status: 'planning' },
        { kind: 'end', how: 'stop' },
        { kind: 'pause', until: 200 },
        { kind: 'research', status: 'completed', report },
      ];
    }
    if (modes?.hints.includes('Deep research'))
      return [
        { kind: 'research', status: 'completed', report: `# Report\n\nYou asked: ${prompt.split('\n', 1)[0]}` },
        { kind: 'text', text: 'The report is above.\n\nMARKER' },
      ];
    if (/^Create (an|another) image/i.test(prompt) || modes?.hints.includes('Create image')) return [this.image()];
    if (!prompt.includes('MACHINE: /mnt/data/')) return undefined;
    const bytes = zipSync({ 'PLAN.md': strToU8('- [x] Write it\n'), 'main.py': strToU8('print("hello")\n') });
    const names = new Set(prompt.split('\n', 1)[0]!.match(/[\w-]+\.zip/g) ?? ['result.zip']);
    const blocks = [...names].map((name) => `DOWNLOAD: ${this.file(name, { bytes })}\nMACHINE: /mnt/data/${name}`);
    return [{ kind: 'text', text: `${blocks.join('\n\n')}\n\nMARKER` }];
  }
}

import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { zipSync } from 'fflate';
import { sha256 } from '../../src/base/files.ts';
import { PIXEL } from '../../src/simulator/products.ts';
import type { World } from '../support/world.ts';

export const zipOf = (files: Record<string, string | Uint8Array>): Buffer =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]))),
  );

/** An image like no other: what follows a PNG's end is ignored. */
export const freshImage = (): Buffer => Buffer.concat([PIXEL, randomBytes(32)]);

/** Comparing hashes keeps a failure short. */
export const hashAt = ({ folder }: World, path: string): string => sha256(readFileSync(resolve(folder, path)));

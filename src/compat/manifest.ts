import { describe, type ManifestEntry } from '../contract/describe.ts';
import { spellings } from './index.ts';

/** The spellings as plain data, which the build writes to the CLI's catalogue. */
export const manifest: ManifestEntry[] = spellings.map(describe);

import { describe, type ManifestEntry } from '../contract/describe.ts';
import { spellings } from './index.ts';

/** The build inlines it, in a bundle that the CLI loads only for help, or for a word that is no command of our own. */
export const manifest: ManifestEntry[] = spellings.map(describe);

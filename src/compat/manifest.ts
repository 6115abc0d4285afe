import { describe, type ManifestEntry } from '../contract/describe.ts';
import { compatCommands } from './index.ts';

/** The compat commands as plain data, which the build writes to the CLI's catalogue. */
export const manifest: ManifestEntry[] = compatCommands.map(describe);

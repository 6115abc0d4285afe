import { join } from 'node:path';

/** The file, in a folder, that maps it and those under it to projects. The browser-oracle tool shares it. */
export const FOLDER_MAP = join('.ask', 'browser-oracles.yaml');

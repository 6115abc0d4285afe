import { resolve } from 'node:path';

/** Markup of the real sites. It is other people's, so it lies beside the project and not in it. */
export const CAPTURES = resolve(import.meta.dirname, '../../../shared/captures');

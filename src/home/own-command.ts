import { distPath } from './paths.ts';

export const packageFolder = distPath('..');

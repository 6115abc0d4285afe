import type { FileFormat } from '../contract/rounds/file-formats.ts';
import { webgptFiles } from './webgpt/files.ts';

/** The files that the engine can keep for a round, by the name that a request gives. */
export const formats: Record<string, FileFormat> = { webgpt: webgptFiles };

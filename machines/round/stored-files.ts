import { z } from 'zod';

export const hashSchema = z.string().regex(/^[\da-f]{64}$/);

/** A named file whose bytes are kept under their SHA-256. */
export const storedFileSchema = z.object({ name: z.string().min(1), hash: hashSchema, bytes: z.int().min(0) });
export type StoredFile = z.infer<typeof storedFileSchema>;

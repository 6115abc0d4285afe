import { createReadStream } from 'node:fs';
import { messageOf, SurfError } from '../base/errors.ts';
import { parseJsonObject } from '../base/json-file.ts';
import { MAX_PROMPT_BYTES, MAX_SCHEMA_BYTES } from '../base/limits.ts';
import { assertNoSecretText, type Consent } from '../base/secrets/check.ts';
import { decode, readAll } from './read-text.ts';

/** Reads the file of `--schema`, which may have comments. The engine checks that it is a schema. */
export async function readSchemaFile(path: string, consent: Consent): Promise<Record<string, unknown>> {
  const refusal = (flaw: string): SurfError => new SurfError('bad_schema', `${path} is no JSON Schema: ${flaw}`);
  // The schema's own limit counts no white space.
  const limit = { maxBytes: MAX_PROMPT_BYTES, tooLarge: () => refusal(`the limit is ${MAX_SCHEMA_BYTES} bytes.`) };
  const text = await decode(await readAll(createReadStream(path), path, limit), path);
  await assertNoSecretText(text, path, path, consent);
  try {
    if (!text.includes('{')) throw new Error('expected one JSON object.');
    return parseJsonObject(text);
  } catch (error) {
    throw refusal(messageOf(error));
  }
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { causeOf, SurfError } from '../base/errors.ts';

const MAX_SETTLE_MS = 30_000;

/** The path of the project's surf.json, or else of the user's. */
function surfJsonFile(): string | undefined {
  return ['.', homedir()].map((folder) => resolve(folder, 'surf.json')).find((file) => existsSync(file));
}

/** The defaults that surf.json gives. Another tool shares the file, so unknown keys are allowed. */
async function surfJsonDefaults(): Promise<{ settle?: number }> {
  const file = surfJsonFile();
  if (!file) return {};
  const refuse = (why: string): SurfError =>
    new SurfError('bad_setting', `${file}: ${why}`, { hint: 'It should look like this: {"settleMs": 2000}' });
  const { readJsonObject } = await import('../base/json-file.ts');
  let parsed: Record<string, unknown>;
  try {
    parsed = readJsonObject(file);
  } catch (error) {
    throw refuse(causeOf(error));
  }
  const misspelt = Object.keys(parsed).find((key) => key !== 'settleMs' && /^\s*settle[\W_]*(ms)?\s*$/i.test(key));
  if (misspelt) throw refuse(`"${misspelt}" is spelt "settleMs".`);
  const { settleMs = null } = parsed;
  if (settleMs === null) return {};
  const given = typeof settleMs === 'string' ? settleMs.trim() : JSON.stringify(settleMs);
  if (/^\d+$/.test(given) && Number(given) <= MAX_SETTLE_MS) return { settle: Number(given) };
  throw refuse(`settleMs must be a whole number from 0 to ${MAX_SETTLE_MS}, not ${given.slice(0, 40) || 'empty'}.`);
}

/** A command's input, with surf.json's defaults for the fields that were left out. */
export async function withSurfJson(fields: string[], input: Record<string, unknown>): Promise<Record<string, unknown>> {
  return fields.includes('settle') && input.settle === undefined ? { ...input, ...(await surfJsonDefaults()) } : input;
}

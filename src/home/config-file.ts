import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify, stripComments } from 'jsonc-parser';
import { writePrivately } from '../base/files.ts';
import { readText } from '../base/json-file.ts';
import type { GivenSettings } from './settings.ts';

/** Sets values in the home's config.json, and keeps the rest of it, comments too. An empty value unsets a setting. */
export async function saveSettings(home: string, values: GivenSettings): Promise<void> {
  const file = join(home, 'config.json');
  let text = existsSync(file) ? readText(file) : '';
  if (!stripComments(text).trim()) text = `${text}\n{}\n`.trimStart();
  for (const [variable, value] of Object.entries(values))
    text = applyEdits(
      text,
      modify(text, [variable], value || undefined, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
    );
  mkdirSync(home, { recursive: true, mode: 0o700 });
  await writePrivately(file, text);
}

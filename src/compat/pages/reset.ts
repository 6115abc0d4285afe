import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { z } from 'zod';
import { misuse } from '../../base/errors.ts';
import { STOPS_ENGINE } from '../../contract/define.ts';
import { toggle } from '../../contract/fields.ts';
import { defineCompatCommand, report } from '../compat-command.ts';

export const reset = defineCompatCommand({
  name: 'reset',
  summary:
    'Stop the engine, and give the managed browser an empty profile. The old one, with its logins, is set aside.',
  example: 'surf reset --force',
  topic: 'setup',
  effect: 'changes',
  repeat: 'never',
  step: STOPS_ENGINE,
  input: z.strictObject({ force: toggle('Confirm it') }),
  async run({ force }, { client, local }) {
    if (!force) throw misuse('reset', 'This signs the managed browser out of every site. To confirm it, add --force.');
    const folder = client.paths.browserProfile;
    if (!existsSync(folder)) return report({ kept_in: null }, 'There is no managed browser to reset.');
    await local.run('down', { browser: true });
    const kept = `${folder}.before-${new Date().toISOString().replaceAll(':', '-')}`;
    await rename(folder, kept);
    // The profile is known by its folder, and queued rounds may name it.
    await mkdir(folder, { mode: 0o700 });
    return report(
      { kept_in: kept },
      `The managed browser has an empty profile. The old one, with its logins, is ${kept}`,
    );
  },
});

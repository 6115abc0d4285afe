import { z } from 'zod';
import { failureOf, SurfError } from '../../base/errors.ts';
import { ignoredToggle, toggle } from '../../contract/fields.ts';
import { report, type CompatCommand, type Host, type Report } from '../compat-command.ts';
import { chooseGrokSite } from '../grok-site.ts';

const flags = z.object({
  validate: toggle("Instead, check the site's page and list its models; sends nothing"),
  save_models: ignoredToggle('the models are read from the page each time'),
});

async function validate(provider: string, profile: string | undefined, host: Host): Promise<Report> {
  const { checks, error: unhealthy } = await host.local.run('doctor', { provider, profile });
  const listed = await host.client.call('models', { provider, profile }, { signal: host.signal }).then(
    ({ models }) => ({ models, error: undefined }),
    (error: unknown) => ({ models: [], error: failureOf(error) }),
  );
  const error = listed.error ?? unhealthy;
  const lines = [
    ...checks.map(({ name, ok, detail }) => `${ok ? 'ok' : 'FAILED'} ${name}: ${detail}`),
    ...listed.models.map(({ name, selected }) => `model: ${name}${selected ? ' (selected)' : ''}`),
  ];
  return report({ ok: !error, provider, checks, models: listed.models }, lines.join('\n'), { error });
}

/** Adds `--validate`, which sends nothing, to the command that asks Grok. */
export function withValidation(grok: CompatCommand): CompatCommand {
  return {
    ...grok,
    input: grok.input.extend(flags.shape),
    async run({ validate: isCheck, save_models, ...given }, host) {
      const misuse = (message: string) => new SurfError('bad_usage', message, { hint: 'Run: surf grok --validate' });
      if (save_models && !isCheck) throw misuse('--save-models goes with --validate.');
      if (!isCheck) return grok.run(given, host);
      if (given.prompt ?? given.input) throw misuse('--validate takes no prompt, since it sends nothing.');
      if (save_models) host.say('There is nothing to save: --model takes any name that is listed.');
      return validate(await chooseGrokSite('grok-x', given, host), given.profile as string | undefined, host);
    },
  };
}

import { exitCodes } from '../base/errors.ts';
import type { InputOf } from '../contract/index.ts';
import { assertNoSecrets } from '../base/secrets/check.ts';
import { withFilesSent } from './attachments.ts';
import { collect } from './collect.ts';
import { assertOutputs } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { print, printJson } from './terminal.ts';

export async function download(given: InputOf<'download'>, invocation: Invocation): Promise<number> {
  const input = { ...given, output_dir: given.output_dir ?? (given.output ? undefined : process.cwd()) };
  assertOutputs(input);
  const { id } = await invocation.client.call('download', input, { signal: invocation.interrupted });
  return collect({ id, wait: true, timeout: input.timeout }, invocation);
}

export async function sources(given: InputOf<'sources'>, invocation: Invocation): Promise<number> {
  const { client, json, interrupted } = invocation;
  await assertNoSecrets(given);
  const input = await withFilesSent(given, invocation);
  if (input.dry_run) {
    const plan = (await import('../local/index.ts')).sourcesDryRun(input, client.configuration);
    if (json) printJson(plan);
    else
      print(
        [`Nothing was added to ${plan.url}.`, ...plan.files.map(({ name, bytes }) => `${name} (${bytes} bytes)`)].join(
          '\n',
        ),
      );
    return exitCodes.ok;
  }
  const { id } = await client.call('sources', input, { signal: interrupted });
  return collect({ id, wait: true, timeout: input.timeout }, invocation);
}

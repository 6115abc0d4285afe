import { z } from 'zod';
import { duration, toggle } from '../../contract/fields.ts';
import type { InputOf } from '../../contract/index.ts';
import { sentinel } from '../../contract/rounds/fields.ts';
import { defineCompatCommand, roundTraits, type Host } from '../compat-command.ts';
import { assertPathsAreFree, conclude, timeoutMsOf, type Conclusion } from './conclusion.ts';
import { pathsFor, type GivenOptions } from './options.ts';
import { answerFlags } from './submit.ts';
import { targetOptions, openTabFlags, openTabOf } from './target.ts';

const WITHOUT_WAIT_SECONDS = 60;

/** Extracts an answer to files. A refusal writes none, since the existing ones are the evidence being recovered. */
export async function runExtract(
  asked: InputOf<'extract'>,
  timeoutMs: number,
  options: GivenOptions,
  host: Host,
): Promise<Conclusion> {
  assertPathsAreFree(options);
  const timeout = `${timeoutMs}ms`;
  const { id } = await host.client.call('extract', { ...asked, deadline: timeout }, { signal: host.signal });
  host.say(`Round ${id}`);
  return conclude(id, await host.wait({ id, wait: true, timeout }), options, host);
}

export const extract = defineCompatCommand({
  name: 'webgpt.extract',
  summary: 'Write the answer that ends in a sentinel to files; never sends.',
  example:
    "surf webgpt.extract --tab-id 837343233 --sentinel '<<<WEBGPT_DONE:20260510T123456Z:8f41c2ab>>>' --output out.md",
  ...roundTraits.once,
  input: z.strictObject({
    sentinel: sentinel("The round's sentinel"),
    ...answerFlags,
    ...openTabFlags,
    wait: toggle('Wait as long as a submit would for an answer that is still being written'),
    timeout: duration(`Stop waiting after this long; without --wait, ${WITHOUT_WAIT_SECONDS} s`).optional(),
  }),
  async run(flags, host) {
    const timeoutMs = timeoutMsOf(flags.timeout ?? (flags.wait ? undefined : WITHOUT_WAIT_SECONDS));
    const options = { ...pathsFor(flags), ...targetOptions(flags), receipt: null, submitted: null, replaces: false };
    return runExtract({ sentinel: flags.sentinel, ...openTabOf(flags) }, timeoutMs, options, host);
  },
});

import { createInterface } from 'node:readline/promises';
import type { InputOf } from '../contract/index.ts';
import type { Invocation } from './invocation.ts';
import { isTerminal, say } from './terminal.ts';

const NO_SITE = 'none';

/** The input of `setup`. A person at a terminal is guided, and is first asked which site may get the test prompt. */
export async function withSiteChosen(input: InputOf<'setup'>, invocation: Invocation): Promise<InputOf<'setup'>> {
  const { client, json, signal } = invocation;
  if (input.provider || input.wait || json || !isTerminal(0) || !isTerminal(1)) return input;
  const usual = client.configuration.settings.provider;
  const names = (await client.call('providers', {}, { signal })).providers.map(({ name }) => name);
  say(`Set-up ends by sending one short prompt to a site that you use: ${names.join(', ')} or ${NO_SITE}.`);
  // The terminal stays in its usual mode, so that Ctrl-C is a signal.
  const reader = createInterface({ input: process.stdin, terminal: false });
  signal.addEventListener('abort', () => reader.close());
  try {
    say(`Which site? Press Enter for ${usual}.`);
    for await (const line of reader) {
      const provider = line.trim().toLowerCase() || usual;
      if (provider === NO_SITE) break;
      if (names.includes(provider)) return { ...input, provider };
      say(`Type one of those names, or ${NO_SITE}.`);
    }
    signal.throwIfAborted();
    return { ...input, wait: true };
  } finally {
    reader.close();
  }
}

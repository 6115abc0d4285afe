import { Client } from '../client/index.ts';
import { exitCodes, failureOf } from '../contract/errors.ts';
import { loadConfiguration } from '../home/settings.ts';
import { parseArguments } from './program.ts';
import { reportFailure } from './report.ts';
import { run } from './run.ts';
import { say } from './terminal.ts';

/** Time for a command to say how its round is recovered, or to clear up. */
const INTERRUPT_GRACE_MS = 500;
const CLEAR_UP_MS = 10_000;

async function main(args: string[]): Promise<number> {
  const json = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');
  const interruption = new AbortController();
  try {
    const parsed = parseArguments(args);
    if (!parsed) return exitCodes.ok;
    const { name } = parsed.entry;
    for (const signal of ['SIGINT', 'SIGTERM'] as const) {
      process.on(signal, () => {
        interruption.abort();
        setTimeout(
          () => process.exit(exitCodes.interrupted),
          name === 'sim' || name === 'demo' ? CLEAR_UP_MS : INTERRUPT_GRACE_MS,
        );
      });
    }
    const client = new Client(await loadConfiguration(), (warning) => say(`Warning: ${warning}`));
    return await run(name, parsed.input, { client, json, interrupted: interruption.signal });
  } catch (error) {
    const failure = failureOf(error);
    return interruption.signal.aborted && failure.code !== 'interrupted'
      ? exitCodes.interrupted
      : reportFailure(failure, json);
  }
}

void main(process.argv.slice(2)).then((code) => process.exit(code));

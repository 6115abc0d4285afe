import { exitCodes } from '../base/error-codes.ts';
import { failureOf, SurfError, type Failure } from '../base/errors.ts';
import { Client } from '../client/index.ts';
import { waitMsOf } from '../contract/duration.ts';
import type { Policy } from '../contract/policy.ts';
import { setTimeZone } from '../contract/times.ts';
import { localCommands } from '../local/commands.ts';
import { listenForInterruption } from './interruption.ts';
import type { Invocation } from './invocation.ts';
import { parseArguments, type Parsed } from './parse-arguments.ts';
import { streams } from './piped-input.ts';
import { configurationFor, takeRemoteFlags, withHostFilesCopied } from './remote-flags.ts';
import { reportFailureAs, runCompat } from './run-compat.ts';
import { isOurs, run } from './run.ts';
import { runStdinCommands } from './stdin-commands.ts';
import { withStreamsSaved } from './stream-files.ts';
import { isStdinRead, lateInput } from './streams.ts';
import { isTerminal, lastFailure, print, say } from './terminal.ts';
import { localTimeZone } from './time-zone.ts';
import { takeGlobalFlags, type GlobalFlags } from './global-flags.ts';

async function runParsed(parsed: Parsed, invocation: Invocation): Promise<number> {
  const { name, positionals, flags } = parsed.entry;
  // These make one request, which changes nothing, so the daemon may look up what `last` or a prefix names.
  const isOneRead = (name === 'status' || name === 'show') && !invocation.client.isRemote;
  const given = await invocation.client.withIds(
    await withStreamsSaved(parsed),
    isOneRead ? [] : [...positionals, ...flags],
    invocation.signal,
    name.endsWith('watch') ? Infinity : waitMsOf(parsed.input),
  );
  const input = await withHostFilesCopied({ ...parsed, input: given }, invocation);
  return isOurs(name) ? run(name, input, invocation) : runCompat(name, input, invocation);
}

/** Reports that the prompt went without its late input. The answer has been printed, but the command fails. */
function reportUnsentInput(): number {
  say('[input_unreadable] stdin had input too late, and the prompt went without it.');
  say('To have it waited for, ask again with --input - (or --context-text -). To leave it unread, add --no-stdin.');
  return exitCodes.failure;
}

/** Some of our libraries are ES modules, and the build loads them with `require`. */
function assertNodeIsSupported(): void {
  if (!process.features.require_module)
    throw new SurfError('bad_usage', `surf cannot run on Node ${process.versions.node}.`, {
      hint: 'Use Node 20.19 or a later 20, or Node 22.12 or later.',
    });
}

async function policiesIn({ policyFiles, unsafeAllow }: GlobalFlags): Promise<Policy[] | undefined> {
  if (policyFiles.length + unsafeAllow.length === 0) return undefined;
  const policies = (await import('../home/access/policy-file.ts')).callersPolicies(policyFiles, unsafeAllow);
  return policies.length > 0 ? policies : undefined;
}

async function main(typed: string[]): Promise<number> {
  let args = typed;
  let endTrace: ((failure: Failure | undefined) => Promise<void>) | undefined;
  let thrown: Failure | undefined;
  const json = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');
  const interruption = new AbortController();
  try {
    assertNodeIsSupported();
    if (args[0] === '__complete') {
      for (const line of await (await import('./completion.ts')).complete(args.slice(1))) print(line);
      return exitCodes.ok;
    }
    const [flags, rest] = takeGlobalFlags(typed);
    args = takeRemoteFlags(rest);
    const parsed = await parseArguments(args);
    if (!parsed) return exitCodes.ok;
    const { name, startsBrowser = false } = parsed.entry;
    listenForInterruption(startsBrowser, interruption);
    const configuration = await configurationFor(parsed, args.length < rest.length);
    const policies = await policiesIn(flags);
    const timeZone = isTerminal(1) && !json ? localTimeZone() : undefined;
    setTimeZone(timeZone);
    const client = new Client({ ...configuration, policies, timeZone, via: 'cli' }, (warning) =>
      say(`Warning: ${warning}`),
    );
    if (flags.traceDir) endTrace = await (await import('./trace.ts')).startTrace(flags.traceDir, parsed, client);
    const { signal } = interruption;
    const invocation = { client, json, signal, folder: process.cwd(), streams, local: localCommands(client, signal) };
    const readsCommandsFromStdin = name === 'batch' && parsed.input.actions === undefined;
    const exit = await (readsCommandsFromStdin
      ? runStdinCommands(parsed.input, invocation, runParsed)
      : runParsed(parsed, invocation));
    return exit === exitCodes.ok && lateInput.aborted && !isStdinRead() ? reportUnsentInput() : exit;
  } catch (error) {
    const failure = (thrown = failureOf(error));
    return interruption.signal.aborted && failure.code !== 'interrupted'
      ? exitCodes.interrupted
      : await reportFailureAs(args[0] ?? '', failure, json);
  } finally {
    await endTrace?.(thrown ?? lastFailure());
  }
}

void main(process.argv.slice(2)).then((code) => process.exit(code));

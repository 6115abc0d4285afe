import type { CommandName } from '../../contract/index.ts';
import type { StagedFile } from '../../contract/remote-protocol.ts';
import type { Paths } from '../../home/paths.ts';
import type { Configuration } from '../../home/settings.ts';
import type { Exchange } from '../retry.ts';
import { exchangeWithHost, type ExchangeOptions } from './exchange.ts';

export type Fields = Record<string, unknown>;

/** How a call ended, with the files that then waited on the host. */
export type Settled = ({ result: unknown } | { thrown: unknown }) & { files: StagedFile[] };

type Waiting = Pick<ExchangeOptions, 'signal' | 'persistUntil'>;

/** The part of a `Client` that a remote call uses. */
export interface Sender {
  configuration: Configuration;
  paths: Paths;
  warn(warning: string): void;
  send(command: CommandName, input: Fields, options: Waiting, remote: Exchange): Promise<unknown>;
}

/** One command of a remote client. */
export interface RemoteCall {
  client: Sender;
  command: CommandName;
  input: Fields;
  options: Waiting;
}

/** Sends a request to the host, and again whenever the client's usual rules allow. */
export async function send(
  { client, command, input, options }: RemoteCall,
  listing: Pick<ExchangeOptions, 'spaces' | 'temporary'> = {},
): Promise<Settled> {
  let files: StagedFile[] = [];
  return client
    .send(command, input, options, async (request, onNotice) => {
      const { settings } = client.configuration;
      const outcome = await exchangeWithHost(settings, request, onNotice, { ...options, ...listing });
      if (outcome !== 'cut') files = outcome.files ?? [];
      return outcome;
    })
    .then(
      (result) => ({ result, files }),
      (thrown: unknown) => ({ thrown, files }),
    );
}

export function resultOf(settled: Settled): unknown {
  if ('thrown' in settled) throw settled.thrown;
  return settled.result;
}

import type { Failure } from '../../base/errors.ts';
import type { CommandName, InputOf, OutputOf } from '../../contract/index.ts';
import { covers, type Scope } from '../../contract/protocol.ts';

const token = new URLSearchParams(location.search).get('token') ?? '';

/** Whether the page's token has this scope. What it does not allow is not offered. */
export const may = (needed: Scope): boolean => covers(document.documentElement.dataset.scope as Scope, needed);

export const withToken = (path: string, query: Record<string, string> = {}): string =>
  `${path}?${new URLSearchParams({ ...query, token }).toString()}`;

const unreachable: Failure = {
  code: 'engine_unavailable',
  message: 'The engine does not answer.',
  hint: 'Start it, and get its address, with: surf dashboard',
  details: {},
};

export type Reply<Output> = { output: Output; failure?: undefined } | { output?: undefined; failure: Failure };

/** Runs a command in the engine. It never throws: every caller has a place to show a failure. */
export async function call<Name extends CommandName>(
  command: Name,
  input: InputOf<Name>,
  signal?: AbortSignal,
): Promise<Reply<OutputOf<Name>>> {
  try {
    const response = await fetch(`/api/${command}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(input),
      signal,
    });
    const body: unknown = await response.json();
    return response.ok ? { output: body as OutputOf<Name> } : { failure: (body as { error: Failure }).error };
  } catch {
    return { failure: unreachable };
  }
}

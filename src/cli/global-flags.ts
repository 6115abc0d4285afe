import { resolve } from 'node:path';
import { SurfError } from '../base/errors.ts';

/** The flags that every command takes, before or after its name. Each has a value. */
export const globalFlags = ['--policy', '--unsafe-allow', '--trace-dir'];

export interface GlobalFlags {
  policyFiles: string[];
  unsafeAllow: string[];
  traceDir: string | undefined;
}

/** Parts the global flags from the command's own arguments. */
export function takeGlobalFlags(args: string[]): [GlobalFlags, rest: string[]] {
  const values: Record<string, string[]> = {};
  const [left, rest] = [[...args], [] as string[]];
  while (left.length > 0 && left[0] !== '--') {
    const arg = left.shift()!;
    const [flag = '', attached] = arg.split(/=(.*)/s);
    if (!globalFlags.includes(flag)) rest.push(arg);
    else {
      const value = attached ?? left.shift();
      // An unset shell variable must not leave the command without its policy.
      if (!value || value.startsWith('--')) throw new SurfError('bad_usage', `${flag} needs a value.`);
      (values[flag] ??= []).push(value);
    }
  }
  const pathsOf = (flag: string): string[] => (values[flag] ?? []).map((path) => resolve(path));
  const unsafeAllow = (values['--unsafe-allow'] ?? []).flatMap((words) => words.split(','));
  return [
    { policyFiles: pathsOf('--policy'), unsafeAllow, traceDir: pathsOf('--trace-dir').at(-1) },
    [...rest, ...left],
  ];
}

import { SurfError } from '../../src/base/errors.ts';

/** Parses a `--header` flag. */
export function headerOf(given: string): [string, string] {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):\s*([ -~]*)$/.exec(given) ?? [];
  if (name === undefined) throw new SurfError('bad_usage', '--header: expected "Name: value".');
  return [name, value!];
}

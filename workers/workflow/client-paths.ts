import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, relative } from 'node:path';
import type { CommandStep, Fields, Json } from '../../machines/workflow/plan.ts';
import { hostPathOf, isOnHost, ON_HOST, type ClientPlace } from '../../src/base/client-paths.ts';
import { mapPaths, pathUsesOf } from '../../src/contract/map-paths.ts';
import { TEMPORARY_NAME } from '../../src/contract/remote-protocol.ts';

/** Whether a path is the host's already, because an earlier step gave it: a staged file, or a temporary picture. */
const isFromStep = (path: string, { root }: ClientPlace): boolean =>
  (path.startsWith(`${root}/`) && !relative(root, path).startsWith('..')) ||
  (dirname(path) === tmpdir() && new RegExp(`^${TEMPORARY_NAME}$`).test(basename(path)));

/** The input of a step of a remote client's run, with each of the client's paths turned into the host's. */
export function withHostPaths(input: Fields, { tool, syntax, route }: CommandStep, place: ClientPlace): Fields {
  const onHost = (path: string): string => (isFromStep(path, place) ? path : hostPathOf(path, place));
  const glob = (pattern: string): string => {
    if (pattern.startsWith('!')) return `!${glob(pattern.slice(1))}`;
    if (isOnHost(pattern)) return pattern.slice(ON_HOST.length);
    return isAbsolute(pattern) || /^[a-z]:/i.test(pattern) ? onHost(pattern) : pattern;
  };
  const split = (value: Json): Json[] =>
    typeof value === 'string' && !existsSync(onHost(value)) ? value.split(',') : [value];
  const each = (value: Json, map: (path: string) => string): Json =>
    Array.isArray(value) ? value.map((one) => each(one, map)) : typeof value === 'string' && value ? map(value) : value;
  if (tool === 'batch') return mapPaths(tool, input, onHost) as Fields;
  const entries = Object.entries(input).map(([field, value]) => {
    const paths = pathUsesOf(tool)[field]?.hasCommas ? [value].flat().flatMap(split) : value;
    if (syntax[field] === 'path') return [field, each(paths, onHost)];
    return [field, field === 'files' && route === 'round' ? each(value, glob) : value];
  });
  return Object.fromEntries(entries) as Fields;
}

import { parse, resolve } from 'node:path';
import { literally } from '../../../machines/pattern.ts';
import type { CommandStep } from '../../../machines/workflow/plan.ts';
import { clientPathOf } from '../../base/client-paths.ts';
import type { OutputPattern } from './space.ts';

/** Stands in a path for a value that only the run will have. Escaping leaves it as it is, and no user types it. */
export const UNKNOWN = '\uE000';

/** What a step writes in the run's folder if it names no place. Each `*` is a part of one name. */
const DEFAULT_OUTPUTS: [tool: RegExp, paths: string[], unless: string[]][] = [
  [/^(webgpt\.)?download$/, ['./*'], ['output', 'output_dir']],
  [/^web-ai code/, ['code-artifact-*.zip', 'code-artifacts-*/*'], ['output_zip', 'output_dir']],
  [/^aistudio\.build$/, ['aistudio-app-*.zip'], []],
];

/** The paths that a step may write without naming them. A field with a placeholder may turn out to be left out. */
export function defaultOutputsOf({ tool, args }: CommandStep): string[] {
  const isGiven = (field: string): boolean => field in args && !/^"%\{[^{}]*\}"$/.test(JSON.stringify(args[field]));
  return DEFAULT_OUTPUTS.flatMap(([tools, paths, unless]) =>
    tools.test(tool) && !unless.some(isGiven) ? paths.map((path) => path.replaceAll('*', UNKNOWN)) : [],
  );
}

/**
 * What a path with unknown values may turn out to be. At its start a value is a path, and elsewhere a part of one name.
 * With `isFolder`, all that lies below it is meant too.
 */
export function patternOf(path: string, runFolder: string, isFolder = false): OutputPattern {
  const [, start = '', rest = ''] = new RegExp(`^([^${UNKNOWN}]*[/\\\\])?(.*)$`, 's').exec(path)!;
  const named = clientPathOf(start || '.', runFolder);
  // `%{out}/` is the root if that argument was not given.
  const folder = named === parse(named).root ? runFolder : named;
  const parts = rest.replaceAll('\\', '/').replace(/\/$/, '').split(UNKNOWN).map(literally);
  const source = parts.reduce(
    (all, part, index) => all + (index === 1 && path.startsWith(UNKNOWN) ? '.*' : '[^/]*') + part,
  );
  // A second image has a number before its extension.
  const numbered = source.replace(/\\\.\w+$/, '(?:-\\d+)?$&');
  const holdsOwnFiles = resolve(runFolder).startsWith(folder);
  return {
    folder,
    source: isFolder ? `${source}(?:/.*)?` : numbered,
    onlyAdds: holdsOwnFiles && rest.startsWith(UNKNOWN),
  };
}

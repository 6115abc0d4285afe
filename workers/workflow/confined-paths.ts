import { relative, resolve, sep } from 'node:path';
import { textOf } from '../../machines/workflow/escape.ts';
import type { CommandStep, Fields } from '../../machines/workflow/plan.ts';
import { trustedFolderOf } from '../../machines/workflow/untrusted.ts';
import { SurfError } from '../../src/base/errors.ts';
import { isWithin, realPath } from '../../src/home/access/scope.ts';
import type { StepContext } from './step-context.ts';

/** Whether a path lies in a folder, links followed, and is not what holds code or keys: hidden, or in surf's home. */
function isConfined(path: string, folder: string, home: string): boolean {
  const isHidden = (sep + relative(realPath(folder), realPath(path))).includes(`${sep}.`);
  return isWithin(folder, path) && !isHidden && !(isWithin(folder, home) && isWithin(home, path));
}

/**
 * Keeps each output, and the file of `file.read`, whose path comes from another step's value in the folder that it names
 * before that value, or else in the run's. `render` turns some templates into fields as the step's own were.
 */
export function assertPathsConfined(
  { services, sources: { plan } }: StepContext,
  { tool, args }: CommandStep,
  input: Fields,
  render: (templates: Fields) => Fields,
): void {
  for (const field of tool === 'file.read' ? ['path'] : (plan.signatures[tool]!.outputs ?? [])) {
    const [path, named] = [input[field], trustedFolderOf(textOf(args[field]), plan)];
    if (named === undefined || typeof path !== 'string' || path === '') continue;
    const whole = resolve(render({ [field]: named || '.' })[field] as string);
    // `%{out}/` is the root if that argument was not given.
    const folder = whole === (plan.client?.root ?? '/') ? plan.folder : whole;
    if (!isConfined(path, folder, services.paths.home))
      throw new SurfError(
        'bad_value',
        `${JSON.stringify(path)} comes from a step's value, so it must lie in ${folder}, and not be hidden or surf's own.`,
      );
  }
}

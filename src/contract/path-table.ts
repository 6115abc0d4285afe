import { allFieldsOf } from './describe.ts';
import type { FlagMeta } from './fields.ts';
import { allCommands } from './index.ts';
import { mayResend } from './traits.ts';

/** A field that holds paths. */
export type PathUse = Required<Pick<FlagMeta, 'path'>> &
  Pick<FlagMeta, 'names' | 'hasCommas' | 'takesFreeName' | 'keepsCopies'> & { isFolder?: true };

const inEngine = allCommands.filter(({ runsIn }) => runsIn !== 'caller');

/**
 * What a remote client needs to know of the engine's commands: the fields that are paths, by each of a command's names,
 * and the commands that must not run twice. The build writes it out, so that the client loads no declaration.
 */
export const pathTable: { paths: Record<string, Record<string, PathUse>>; once: string[] } = {
  paths: Object.fromEntries(
    inEngine.flatMap((command) => {
      // A run's folder is not sent: each of its steps' paths is.
      const fields = Object.entries(allFieldsOf(command)).filter(
        ([field, { internal }]) => !(internal && field === 'folder'),
      );
      const uses = fields.flatMap(([field, { path, names, hasCommas, takesFreeName, keepsCopies, value }]) =>
        path
          ? [[field, { path, names, hasCommas, takesFreeName, keepsCopies, isFolder: value === 'DIR' || undefined }]]
          : [],
      );
      const words = uses.length > 0 ? [command.name, ...(command.aliases ?? [])] : [];
      return words.map((word) => [word, Object.fromEntries(uses)]);
    }),
  ),
  once: inEngine.filter((command) => !mayResend(command)).map(({ name }) => name),
};

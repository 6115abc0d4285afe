import { z } from 'zod';
import { presets, type Declaration } from '../define.ts';
import { withTarget, type WithTarget } from '../tabs/fields.ts';

/** What a command that runs on a page declares beside its traits. */
export interface PageOptions<Input = never> {
  /** Whether, with this input, a command that `changes` only reads. */
  onlyReads?(input: Input): boolean;
  /** It runs no script in the page, so an open dialog does not hold it up. */
  despiteDialog?: boolean;
  /** It is about the whole tab, and so runs even if the chosen frame has gone. */
  ignoresFrame?: boolean;
  /** It may press the mouse, and so is told whether that would raise a window. */
  presses?: boolean;
  /** With no tab named and none current, it opens one rather than use the person's. */
  opensTab?: boolean;
  /** How many milliseconds it takes on purpose, beyond its timeout. */
  lasts?(input: Input): number;
}

/** A page command without its name. */
export type PageDeclaration<Input extends z.ZodObject = z.ZodObject, Output = unknown, Update = unknown> = Declaration<
  Input,
  Output,
  Update
> &
  PageOptions<z.output<Input>> & { runsIn: 'page' };

export type PageCommand = PageDeclaration & { name: string };

/** The effect of a command with this input. */
export const effectOf = (command: PageCommand, input: object): PageCommand['effect'] =>
  command.onlyReads?.(input as never) ? 'reads' : command.effect;

/** The presets of the topics that most page commands are in. */
export const lookTraits = presets({ topic: 'look' });
export const actTraits = presets({ topic: 'act' });
export const inspectTraits = presets({ topic: 'inspect' });

/** The fields of a command that takes only the flags that name a tab. */
export type NoFields = Record<never, never>;

export const onPage = { runsIn: 'page', step: 'page', needsStore: false } as const;

/** Declares a command that the worker handles on a page, in `workers/page`. It gets the flags that name a tab. */
export function definePageCommand<Output, Fields extends z.ZodRawShape = NoFields, Update = never>({
  fields = {} as Fields,
  ...command
}: Omit<PageDeclaration<WithTarget<NoInfer<Fields>>, Output, Update>, 'input' | keyof typeof onPage> & {
  fields?: Fields;
}): PageDeclaration<WithTarget<Fields>, Output, Update> {
  return { ...onPage, ...command, input: withTarget(fields) };
}

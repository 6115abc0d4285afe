import type { Frame, Page } from 'playwright-core';
import type { z } from 'zod';
import type { CommandTab } from '../../src/browser/sessions/command-tab.ts';
import type { PageTask } from '../../src/engine/tabs/page-task.ts';

/** One call of a command, on its tab. */
export interface PageCall<Update = never> {
  page: Page;
  /** The frame that `frame.switch` chose, or else the main one. */
  frame: Frame;
  tab: CommandTab;
  tabId: number;
  /** What the daemon asked for. */
  task: PageTask;
  /** Whether a mouse press would raise the tab's window. Known only to a command that `presses`. */
  pressRaises: boolean;
  /** As in `PageTask`. */
  cutShortFrom?: string;
  /** Whether the caller must not be shown an HttpOnly cookie's value. */
  hidesSecrets?: boolean;
  /** Aborts once the caller has had its answer, or has gone. Nothing may be done to the page after that. */
  signal: AbortSignal;
  /** Says that the command only reads from now on, so that the tab's next command may begin. */
  endTurn: () => void;
  timeoutMs: number;
  update: (update: Update) => void;
  warn: (warning: string) => void;
}

type Declared = { input: z.ZodObject; output: z.ZodType; update?: z.ZodType };

export type PageHandler<Command extends Declared> = (
  input: z.output<Command['input']>,
  call: PageCall<z.output<NonNullable<Command['update']>>>,
) => Promise<z.output<Command['output']>>;

export type PageHandlers<Commands extends Record<string, Declared>> = {
  [Name in keyof Commands]: PageHandler<Commands[Name]>;
};

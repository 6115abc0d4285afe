import { z } from 'zod';
import { internal } from '../define.ts';
import type { Control } from './controls.ts';
import { definePageCommand, lookTraits } from './define.ts';

/** A control, with what the choice of an action needs to know of it. */
export interface SeenControl extends Control {
  /** It takes text or a choice, as `fill` gives them. */
  isField?: boolean;
  isFilled?: boolean;
  /** The name of the input whose value the field holds. */
  heldInput?: string;
  /** A link whose markup says that it does more than open a page. */
  hasSideEffect?: boolean;
  /** Its icon is in the observation's `icons`. */
  tile?: boolean;
}

/** A region of the page's text. A control in it is written as `[NAME]`, and listed in `refs`. */
export interface Chunk {
  id: string;
  text: string;
  refs: string[];
}

/** What the semantic commands know of a page at one moment. */
export interface Observation {
  /** No model is sent it. */
  url: string;
  origin: string;
  title: string;
  /** The first heading of level 1. */
  heading: string;
  readyState: string;
  isMainFrame: boolean;
  modals: string[];
  controls: SeenControl[];
  chunks: Chunk[];
  scroll: { y: number; maxY: number; viewHeight: number };
  /** One PNG, in base64, of the icons of controls that have no name. */
  icons?: { png: string | null; tiles: number; skipped: number };
  /** The query that was given, with the same values hidden as in the page's text. */
  query: string;
  tab_id: number;
}

export const elementTests = ['visible', 'checkedEquals', 'valueEquals', 'textExact', 'textContains'] as const;

export const observationCommands = {
  'page.observe': definePageCommand({
    summary: "Give a page's controls and text, without the values of fields.",
    ...lookTraits.reads,
    ...internal,
    // It says whether a field holds an input, by which a password could be guessed.
    reaches: ({ inputs }) => (Object.keys(inputs ?? {}).length > 0 ? 'host' : 'pages'),
    fields: {
      /** `controls`: all controls, and no text. `page`: both. `view`: both, as far as they are in view, for a model. */
      extent: z.enum(['controls', 'page', 'view']),
      query: z.string().default(''),
      /** The values to hide, by name. They are not given to the page. */
      inputs: z.record(z.string(), z.string()).default({}),
      /** Controls that count as being in view, wherever they are. */
      refs: z.array(z.string()).default([]),
      /** Elements of this role count as controls too. */
      role: z.string().optional(),
      icons: z.boolean().default(false),
    },
    output: z.unknown() as z.ZodType<Observation>,
  }),
  'element.test': definePageCommand({
    summary: "Say whether an element's state, value or text is as expected. With no ref, it tests the page's text.",
    ...lookTraits.reads,
    ...internal,
    reaches: ({ kind }) => (kind === 'valueEquals' ? 'host' : 'pages'),
    fields: { ref: z.string().optional(), kind: z.enum(elementTests), expected: z.union([z.string(), z.boolean()]) },
    output: z.object({ holds: z.boolean() }),
  }),
};

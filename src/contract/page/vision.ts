import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { choice, inputFile, plainText, positiveNumber, toggle, wholeNumber } from '../fields.ts';
import { withTarget } from '../tabs/fields.ts';
import { actionReport, reportText } from './action.ts';
import { questionField } from './assist.ts';
import { definePageCommand, lookTraits } from './define.ts';
import { box } from './read-views.ts';

const point = z.object({ x: z.number(), y: z.number() });
const size = z.object({ width: z.number(), height: z.number() });
const refText = z.string().regex(/^@?e\d+$/, 'expected a ref such as e5');

const bundledRef = z.object({ ref: refText, role: z.string(), name: z.string(), depth: z.int(), box: box.optional() });
export type BundledRef = z.infer<typeof bundledRef>;

const basis = z.object({
  url: z.string(),
  targetId: z.string(),
  viewport: size,
  dpr: z.number(),
  capturedAt: z.string(),
});
export const bundleView = basis.extend({
  schemaVersion: z.literal('observation-bundle-v1'),
  observationId: z.string(),
  title: z.string(),
  refs: z.array(bundledRef),
  screenshot: z.string().nullable(),
  textSummary: z.string(),
  basis,
  stats: z.object({ refCount: z.int(), boxCount: z.int(), textChars: z.int(), hasScreenshot: z.boolean() }),
});
export type Bundle = z.infer<typeof bundleView>;

const glanceFields = {
  /** The part of the viewport to picture. With none, no picture is taken. */
  area: box.optional(),
  grid: z.object({ columns: z.int().min(1).max(26), rows: z.int().min(1).max(26) }).optional(),
  /** A point to mark in the picture, and to report on. */
  point: point.optional(),
  refs: z.array(refText).default([]),
};
export type GlanceRequest = z.input<z.ZodObject<typeof glanceFields>>;

const glanceView = z.object({
  url: z.string(),
  targetId: z.string(),
  viewport: size,
  scroll: point,
  /** In base64. */
  png: z.string().optional(),
  /** The colours around the point, as a few red, green and blue values. */
  patch: z.array(z.number()).optional(),
  /** The element under the point, and whether it is a canvas or the like, whose parts have no refs. */
  hit: z.object({ ref: z.string(), isDrawing: z.boolean() }).optional(),
  /** Those of the given refs that are still on the page. */
  elements: z.array(z.object({ ref: z.string(), box, holdsPoint: z.boolean() })),
});
export type Glance = z.infer<typeof glanceView>;

export const REGIONS = ['left-panel', 'center-map', 'top-bar'] as const;

export const visionPageCommands = {
  'observe-bundle': definePageCommand({
    summary: "Record a page's elements, boxes, text and picture at one moment, for vision-click.",
    example: 'surf observe-bundle --screenshot --boxes --json',
    ...lookTraits.reads,
    ignoresFrame: true,
    prefersJson: true,
    fields: {
      screenshot: toggle('Also save a picture of the viewport'),
      boxes: toggle("Add each element's box, in CSS pixels"),
      max_nodes: positiveNumber('N', 'List at most this many elements, those in view first').max(10_000).default(500),
      max_text_chars: wholeNumber('N', "Keep this much of the page's text").max(1_000_000).default(2000),
    },
    output: bundleView,
    text: ({ title, url, refs, screenshot }) =>
      [
        `${title ? `${title} · ` : ''}${url}`,
        ...refs.map(({ ref, role, name, box: at }) => {
          const place = at ? ` ${at.width} × ${at.height} at ${at.x}, ${at.y}` : '';
          return `${role} ${JSON.stringify(name)} [${ref}]${place}`;
        }),
        ...(screenshot ? [`Saved ${screenshot}.`] : []),
      ].join('\n'),
  }),
  'page.glance': definePageCommand({
    summary: 'Picture a part of the viewport for a model, with a grid or a mark, and with secrets painted over.',
    ...lookTraits.reads,
    ...internal,
    ignoresFrame: true,
    fields: glanceFields,
    output: glanceView,
  }),
};

export const visionCommands = {
  'vision-click': defineCommand({
    summary: 'Have a model that sees find something that has no ref, as on a canvas, and click it.',
    example: 'surf vision-click "the visible Submit button" --model clef',
    positionals: ['description'],
    ...presets({ topic: 'act', step: 'page', needsStore: false }).once,
    input: withTarget({
      description: questionField('What to click'),
      model: plainText(
        'MODEL',
        'The model, which is sent pictures of the tab (default: SURF_SEMANTIC_MODEL)',
      ).optional(),
      double: toggle('Double-click'),
      bundle: inputFile('Refuse if the page is not as in this observe-bundle, and click by its refs').optional(),
      verify_before_click: toggle('If the model is unsure where it is, let the close-up check decide'),
      allow_ref: z
        .array(refText)
        .meta({ value: 'REF', isPlain: true, description: 'Click only within this element; may be repeated' })
        .default([]),
      clip: z
        .array(z.coerce.string<string | number>())
        .meta({ value: 'X Y W H...', isPlain: true, description: 'Look only at this part, in CSS pixels' })
        .optional(),
      region: choice(REGIONS, 'Look only at this part').optional(),
      viewport: plainText('WxH', 'First give the page this size, until unemulate')
        .regex(/^\d+x\d+$/, 'expected a size such as 1440x900')
        .optional(),
      prepare_stable: toggle('The same as --viewport 1440x900'),
    }),
    output: actionReport.extend({
      point,
      /** The element that was clicked in the point's place, from the bundle. */
      ref: z.string().nullable(),
      /** Null if the model gives no real probabilities. */
      confidence: z.number().nullable(),
      provider: z.string(),
      model: z.string(),
    }),
    text: reportText,
  }),
};

import { z } from 'zod';
import { choice, ms, outputPath, text, toggle, wholeNumber } from '../fields.ts';
import { definePageCommand, lookTraits } from './define.ts';
import { elementFields } from './fields.ts';
import { box } from './read-views.ts';

/** The longest edge that Chrome can draw. */
export const MAX_PICTURE_PIXELS = 16_384;

export const pictureFields = {
  output: outputPath('Where to save it; by default, a new file in the temporary folder').optional(),
  save: z.boolean().default(true).describe('Print it in base64, and save nothing'),
};

const picture = z.object({
  /** A picture has either a `path` or its `base64`. */
  path: z.string().optional(),
  base64: z.string().optional(),
  format: z.enum(['png', 'jpeg', 'gif']),
  width: z.int(),
  height: z.int(),
});
export type SavedPicture = z.infer<typeof picture>;

const pictureText = ({ path: file, base64, width, height }: Partial<SavedPicture>, note = ''): string =>
  base64 ?? `Saved ${file} (${width} × ${height}).${note}`;

const { target, ...elementFlags } = elementFields;

export const screenshotCommands = {
  screenshot: definePageCommand({
    aliases: ['snap'],
    summary: 'Picture the viewport, the whole page, one element, or what has changed.',
    example: 'surf screenshot --full-page --output /tmp/shot.png',
    // The whole page is drawn by resizing the tab, and an element is scrolled to.
    ...lookTraits.idempotent,
    reaches: 'pages',
    onlyReads: ({ full, full_page, ref, selector }) => !(full || full_page || ref || selector),
    positionals: ['file'],
    fields: {
      file: outputPath('The same as --output').optional(),
      ...pictureFields,
      ...elementFlags,
      full_page: toggle(`The whole page, down to ${MAX_PICTURE_PIXELS} pixels`),
      full: toggle('The same as --full-page'),
      crop: text('X,Y,W,H', 'Only this part, in CSS pixels')
        .regex(/^\d+,\d+,[1-9]\d*,[1-9]\d*$/, 'expected four whole numbers, as X,Y,W,H')
        .optional(),
      diff: toggle("Only the part that has changed since this tab's last --diff"),
      max: wholeNumber('N', 'Shrink it until its longer edge has at most this many pixels; 0 for no limit')
        .min(0)
        .default(0),
      scale: z.coerce
        .number<number | string>()
        .min(0.05)
        .max(4)
        .meta({ value: 'N', description: 'Resize it by this factor' })
        .optional(),
      format: choice(['png', 'jpeg'], "By default, as the file's name says, or png").optional(),
      quality: wholeNumber('N', 'Of a JPEG, from 1 to 100').min(1).max(100).default(80),
    },
    output: picture.partial().extend({
      /** With `--diff`: null if there was nothing to compare with. If false, there is no picture. */
      changed: z.boolean().nullable().optional(),
      region: box.optional(),
      /** Whether the page goes on below the picture. */
      truncated: z.boolean().optional(),
    }),
    text({ changed, region, truncated, ...saved }) {
      if (changed === false) return 'Nothing has changed, so nothing was saved.';
      const notes = [
        changed === null && ' It is what the next --diff is compared with.',
        region && ` The change is at ${Math.round(region.x)}, ${Math.round(region.y)}.`,
        truncated &&
          ` The page is longer: it was cut at ${MAX_PICTURE_PIXELS} pixels. Scroll, and picture the viewport for the rest.`,
      ];
      return pictureText(saved, notes.filter(Boolean).join(''));
    },
  }),
  'snap-container': definePageCommand({
    summary: 'Picture all of a pane that scrolls, by scrolling it and joining the parts.',
    example: 'surf snap-container "#results" --output /tmp/pane.png',
    ...lookTraits.idempotent,
    positionals: ['target'],
    fields: { target, ...elementFlags, ...pictureFields },
    output: picture.extend({
      selector: z.string(),
      /** The nearest element, from the target outwards, that scrolls. */
      container: z.string(),
      ref: z.string(),
      scroll_width: z.int(),
      scroll_height: z.int(),
      client_width: z.int(),
      client_height: z.int(),
      /** Where each part starts. */
      offsets: z.array(z.number()),
      complete: z.boolean(),
    }),
    text: (output) =>
      pictureText(
        output,
        ` It joins ${output.offsets.length} views of ${output.container}.${output.complete ? '' : ` It is incomplete: the pane is ${output.scroll_width} × ${output.scroll_height}.`}`,
      ),
  }),
  record: definePageCommand({
    summary: 'Record the viewport as an animated GIF.',
    example: 'surf record --duration 2000 --fps 10 --output /tmp/anim.gif',
    ...lookTraits.reads,
    fields: {
      duration: ms('How long to record, up to 10000').min(100).max(10_000).default(2000),
      fps: wholeNumber('N', 'Frames a second, up to 30').min(1).max(30).default(10),
      max: wholeNumber('N', "The most pixels of a frame's longer edge").min(16).max(2000).default(800),
      ...pictureFields,
    },
    ignoresFrame: true,
    lasts: ({ duration }) => 3 * duration + 30_000,
    output: picture.extend({ frames: z.int() }),
    text: (output) => pictureText(output, ` It has ${output.frames} frames.`),
  }),
};

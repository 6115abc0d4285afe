import { z } from 'zod';
import { CREDENTIALS_HINT, WANTS_CREDENTIALS } from '../../base/http-auth.ts';
import { MAX_OUTPUT_BYTES } from '../../base/limits.ts';
import { internal } from '../define.ts';
import { choice, outputPath, plainText, repeated, text, toggle, wholeNumber } from '../fields.ts';
import { asJson } from '../text.ts';
import { actionFields, actionReport, reportText } from './action.ts';
import { consulted, foundNote, modelField, questionField, type Consulted } from './assist.ts';
import { definePageCommand, lookTraits } from './define.ts';
import { capFields, cappedText, cutNote, elementFields } from './fields.ts';
import {
  found,
  match,
  pageState,
  readiness,
  reading,
  styled,
  WALLS,
  type Readiness,
  type Reading,
} from './read-views.ts';

const limit = (initial: number) => wholeNumber('N', 'List at most this many').min(1).max(1000).default(initial);
const lines = (...given: (string | false | null | undefined)[]): string => given.filter(Boolean).join('\n');
const moreOf = (shown: unknown[], total: number, how: string): string | false =>
  total > shown.length && `… ${total - shown.length} more: ${how}.`;

const readFields = {
  all: toggle('Also what is outside the viewport'),
  include_hidden: toggle('Also what is hidden'),
  filter: choice(['interactive', 'all'], 'With all, also lists, rows and paragraphs, on the whole page').default(
    'interactive',
  ),
  text: z.boolean().default(true).describe('Leave out the text between the elements'),
  depth: wholeNumber('N', 'Show this many levels').min(1).optional(),
  compact: toggle('Leave out indentation, addresses and unnamed regions'),
  href: toggle("With --compact, keep the links' addresses"),
  diff: toggle('Show only what has changed since the last read'),
  marks: toggle('Start each line that is new since the last read with *'),
  skeleton: toggle('Map the whole page in a few lines; read a ref to go deeper'),
  summary: toggle('Show headings, counts of controls and dialogs, with no refs'),
  max_bytes: wholeNumber('N', 'Print at most this many bytes of the tree').min(1).max(MAX_OUTPUT_BYTES).default(20_000),
  max_nodes: wholeNumber('N', 'Print at most this many lines of the tree').min(1).optional(),
  offset: wholeNumber('N', 'Skip this many lines').min(0).default(0),
};
export type ReadOptions = z.output<z.ZodObject<typeof readFields>> & { reveal: boolean };

function readingText(page: Reading & { found?: Consulted }, { diff, summary }: ReadOptions): string {
  const { text: tree, url, title, next_offset, total_lines, offscreen } = page;
  if (page.found) return lines(tree, foundNote(total_lines, page.found));
  return lines(
    !page.diff && `${title ? `${title} · ` : ''}${url}`,
    diff && !page.diff && 'There is no earlier read of this page to compare with.',
    tree ||
      (page.diff ? 'Nothing has changed.' : !summary && total_lines === 0 && offscreen === 0 && 'Nothing is shown.'),
    next_offset !== null &&
      `… Cut at line ${next_offset} of ${total_lines}. For the rest add --offset ${next_offset}; or map the page with --skeleton, and read one ref.`,
    offscreen > 0 && `… Cut to the viewport: ${offscreen} more outside it. For the rest add --all.`,
  );
}

const markupFields = { ...elementFields, strip_scripts: toggle('Leave out scripts and event handlers') };
const saved = z.object({ path: z.string(), bytes: z.int() });

const expectations = {
  selector: plainText('CSS', 'The page is ready once this is shown').optional(),
  text: plainText('TEXT', 'The page is ready once it says this').optional(),
  url_prefix: plainText('URL', 'An address that starts otherwise counts as a bounce to a login').optional(),
  empty_text: plainText('TEXT', 'What the page says when it has no results').optional(),
};
export type ReadinessCriteria = z.output<z.ZodObject<typeof expectations>>;
const readinessText = ({ state, evidence }: Readiness): string =>
  lines(`${state}: ${evidence.join('; ')}`, evidence.includes(WANTS_CREDENTIALS) && CREDENTIALS_HINT);

const locateFields = {
  exact: toggle('Match the whole text, in its case'),
  all: toggle('List every match'),
  limit: limit(100),
  action: choice(['click', 'fill', 'hover', 'text'], 'Do this to the one match').optional(),
  value: z.string().meta({ value: 'TEXT', description: 'What to fill in', mayBeEmpty: true }).optional(),
  ...actionFields,
};
const located = z.object({
  matches: z.array(found),
  total: z.int(),
  /** With `--action text`. */
  text: z.string().optional(),
  action: actionReport.optional(),
});
const locating = {
  ...lookTraits.once,
  presses: true,
  printsContent: ({ action }: { action?: unknown }) => action === 'text',
  onlyReads: ({ action = 'text' }: { action?: string | undefined }) => action === 'text',
  output: located,
  text: ({ matches, total, text: said, action }: z.infer<typeof located>): string =>
    said ??
    (action && reportText(action)) ??
    lines(
      ...matches.map(({ role, name, ref }) => `${role} ${JSON.stringify(name)} [${ref}]`),
      moreOf(matches, total, matches.length === 1 ? 'add --all' : 'raise --limit'),
    ),
} as const;

const styling = {
  ...lookTraits.reads,
  positionals: ['target'],
  fields: { ...elementFields, limit: limit(10) },
  output: z.object({ elements: z.array(styled), total: z.int() }),
} as const;

export const pageFetchFields = {
  url: plainText('URL', 'The address, which may be relative to the page'),
  out: outputPath('Save the whole body here, as it came').optional(),
  header: repeated('HEADER', 'A request header, as "Name: value"').default([]),
  csrf: toggle('Send the JSESSIONID cookie as the csrf-token header'),
  ...capFields,
};
export const pageFetchReply = cappedText.extend({
  url: z.string(),
  status: z.int(),
  type: z.string(),
  path: z.string().optional(),
});

export const readCommands = {
  read: definePageCommand({
    aliases: ['page.read'],
    summary: "Show a page's text and elements as a tree, with a ref for each element.",
    example: 'surf read --all',
    printsContent: true,
    ...lookTraits.reads,
    reaches: 'pages',
    positionals: ['target'],
    fields: {
      ...elementFields,
      ...readFields,
      find: questionField('Show only the lines that this describes').meta({ reaches: 'host' }).optional(),
      model: modelField('--find'),
    },
    output: reading.extend({ tab_id: z.int(), found: consulted.optional() }),
    text: readingText,
  }),
  'page.text': definePageCommand({
    summary: "Print a page's visible text, shadow roots included.",
    example: 'surf page.text main',
    printsContent: true,
    ...lookTraits.reads,
    reaches: 'pages',
    positionals: ['target'],
    fields: { ...elementFields, ...capFields },
    output: cappedText,
    text: (output) => output.text + cutNote(output),
  }),
  'page.markdown': definePageCommand({
    summary: "Print a page's main content as Markdown, as `fetch` does for an address.",
    example: 'surf page.markdown --query "refund policy"',
    printsContent: true,
    ...lookTraits.reads,
    reaches: 'pages',
    positionals: ['target'],
    fields: {
      ...elementFields,
      selector: plainText('CSS', 'Take all that this matches, instead of the main content').optional(),
      format: choice(['markdown', 'text', 'html'], 'The form of the content').default('markdown'),
      query: plainText('WORDS', 'Keep only the passages that match these words best').optional(),
      ...capFields,
    },
    output: cappedText.extend({ url: z.string(), title: z.string() }),
    text: (output) => output.text + cutNote(output),
  }),
  'page.html': definePageCommand({
    summary: "Print a page's markup as it is now. Redirected to a file, it is cut only at 8 MB.",
    example: 'surf page.html --selector "#artifact" --strip-scripts',
    printsContent: true,
    ...lookTraits.reads,
    reaches: 'pages',
    positionals: ['target'],
    fields: { ...markupFields, ...capFields },
    output: cappedText,
    text: (output) => output.text + cutNote(output),
  }),
  'page.save': definePageCommand({
    summary: "Save a page's markup as it is now.",
    example: 'surf page.save --output page.html',
    ...lookTraits.reads,
    positionals: ['target'],
    fields: { ...markupFields, output: outputPath('Where to save it') },
    output: saved,
    text: ({ path: file, bytes }) => `Saved ${file} (${bytes} bytes).`,
  }),
  'page.state': definePageCommand({
    summary: 'Show whether a page is loading, its open dialogs, its focus and how far it is scrolled.',
    example: 'surf page.state',
    printsContent: true,
    ...lookTraits.reads,
    reaches: 'pages',
    output: pageState,
    text: ({ url, title, loading, modals, focused, viewport, scroll }) =>
      lines(
        `${title ? `${title} · ` : ''}${url}`,
        `Loading: ${loading ? 'yes' : 'no'}`,
        `Modals: ${modals.map((modal) => `${JSON.stringify(modal.title)} [${modal.ref}]`).join(', ') || 'none'}`,
        `Focus: ${focused ?? 'none'}`,
        `Scroll: ${scroll.y} of ${scroll.height} px (${scroll.percent}%), in a viewport of ${viewport.width} × ${viewport.height}`,
      ),
  }),
  'page.readiness': definePageCommand({
    summary: 'Say whether a page is ready, empty, loading, a login, a challenge, not found or an error, and why.',
    example: 'surf page.readiness --json',
    ...lookTraits.reads,
    reaches: 'pages',
    fields: expectations,
    output: readiness,
    text: readinessText,
  }),
  'wait.ready': definePageCommand({
    summary: 'Wait until a page is ready, or fail at once on a login, challenge, missing page or error.',
    example: 'surf wait.ready --selector ".results" --empty-text "No results"',
    ...lookTraits.reads,
    reaches: 'pages',
    topic: 'act',
    fields: {
      ...expectations,
      accept: z
        .array(z.string().regex(new RegExp(`^((${WALLS.join('|')})(,|$))+$`), `expected ${WALLS.join(', ')}`))
        .meta({
          value: 'STATE',
          isPlain: true,
          description: `Return this state rather than fail: ${WALLS.join(', ')}; may be repeated`,
        })
        .default([]),
    },
    output: readiness,
    text: readinessText,
  }),
  'tab.fetch': definePageCommand({
    summary: 'Fetch an address from inside an open tab.',
    ...lookTraits.reads,
    ...internal,
    fields: pageFetchFields,
    output: pageFetchReply,
  }),
  search: definePageCommand({
    aliases: ['find'],
    summary: 'Find text in a page, with a ref for each place. For the web, see web.search.',
    example: 'surf search "login" --limit 5',
    printsContent: true,
    ...lookTraits.reads,
    reaches: 'pages',
    positionals: ['term'],
    fields: {
      term: plainText('TEXT', 'The text to find').regex(/\S/, 'expected a value'),
      case_sensitive: toggle('Match its case'),
      limit: limit(10),
    },
    output: z.object({ matches: z.array(match), total: z.int() }),
    text: ({ matches, total }) =>
      lines(
        ...matches.map(({ ref, role, context }) => `[${ref}] ${role}: ${context}`),
        moreOf(matches, total, 'raise --limit'),
      ) || 'No matches.',
  }),
  'locate.role': definePageCommand({
    summary: 'Find an element by its role and name, and perhaps act on it.',
    example: 'surf locate.role button --name "Submit" --action click',
    positionals: ['role'],
    fields: {
      role: plainText('ROLE', 'Such as button, link or textbox'),
      name: plainText('TEXT', 'Part of its name').optional(),
      ...locateFields,
    },
    ...locating,
  }),
  'locate.text': definePageCommand({
    summary: 'Find an element by its text, and perhaps act on it.',
    example: 'surf locate.text "Sign In" --action click',
    positionals: ['text'],
    fields: { text: text('TEXT', 'Part of its text').regex(/\S/, 'expected a value'), ...locateFields },
    ...locating,
  }),
  'locate.label': definePageCommand({
    summary: 'Find a field by its label, and perhaps act on it.',
    example: 'surf locate.label "Username" --action fill --value "john"',
    positionals: ['label'],
    fields: { label: plainText('TEXT', 'Part of its label or placeholder'), ...locateFields },
    ...locating,
  }),
  'element.styles': definePageCommand({
    summary: 'Show the box and the computed styles of each match.',
    example: 'surf element.styles ".card"',
    printsContent: true,
    ...styling,
    text: ({ elements, total }) =>
      lines(
        ...elements.flatMap(({ element, ref, rect, styles }) => [
          `${element} [${ref}] ${rect.width} × ${rect.height} at ${rect.x}, ${rect.y}`,
          ...Object.entries(styles).map(([name, value]) => `  ${name}: ${value}`),
        ]),
        moreOf(elements, total, 'raise --limit'),
      ),
  }),
  measure: definePageCommand({
    summary: 'Print the box and the computed styles of each match, as JSON.',
    example: 'surf measure "nav a"',
    ...styling,
    text: asJson,
  }),
};

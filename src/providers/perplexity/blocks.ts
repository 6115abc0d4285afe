import { applyPatch, Pointer, type Operation } from 'rfc6902';
import { z } from 'zod';
import { markersIn } from '../wire/markers.ts';
import type { Citation, Reading } from '../wire/types.ts';
import { isTree, type Tree } from '../wire/values.ts';

/** For each block that is read, the field that holds it. The others are plans, tabs and duplicates. */
const FIELDS = new Map([
  ['ask_text', 'markdown_block'],
  ['workflow_root', 'workflow_block'],
  ['unified_assets', 'unified_assets_block'],
  ['web_results', 'web_result_block'],
]);
/** TeX, in which `[3]` is an index or a root. A lone `$` must touch its formula, which prices do not. */
const FORMULA =
  /\$\$[^]{1,5000}?\$\$|\\\[[^]{1,5000}?\\\]|\\\(.{1,1000}?\\\)|\$(?!\s|[\d,.]+\[)[^$\n]{1,1000}(?<!\s)\$(?!\d)/;
/** `[n]`, unless it is a link, a link's definition or a JSON value. A formula matches with no `number`, to be skipped. */
const CITATION = new RegExp(String.raw`${FORMULA.source}|(?<!": ?)(?!^\[\d+\]: )\[(?<number>\d{1,4})\](?!\()`);
/** No other operation has been recorded, and `copy` could double the document with each line. */
const OPERATIONS = ['add', 'replace', 'remove'];

export const blockSchema = z.looseObject({
  intended_usage: z.string().default(''),
  diff_block: z
    .object({ field: z.string(), patches: z.array(z.looseObject({ op: z.string(), path: z.string() })) })
    .nullish(),
});
type Block = z.infer<typeof blockSchema>;

const chunks = z.array(z.string()).nullish();
const markdown = z.object({ answer: z.string().nullish(), chunks, chunk_starting_offset: z.int().min(0).nullish() });
const assets = z
  .array(z.object({ research_report: z.object({ source_content: z.string().nullish() }).nullish() }))
  .nullish();
const workflowItem = z.object({
  type: z.string().nullish(),
  payload: z
    .object({
      text_payload: z.object({ text: z.string().nullish(), chunks, variant: z.string().nullish() }).nullish(),
      sources_payload: z.object({ assets }).nullish(),
    })
    .nullish(),
});
const documentSchema = z.object({
  ask_text: markdown.optional(),
  workflow_root: z
    .object({ steps: z.array(z.object({ items: z.array(workflowItem).nullish() })).nullish() })
    .optional(),
  unified_assets: z.object({ assets }).optional(),
  web_results: z
    .object({ web_results: z.array(z.object({ name: z.string().nullish(), url: z.string().nullish() })).nullish() })
    .optional(),
});
type Document = z.infer<typeof documentSchema>;

/** Deep Research's report, or else the text of a thinking model, or else that of the default one. */
function answerIn(
  { ask_text: asked, workflow_root: workflow, unified_assets: unified }: Document,
  isLast: boolean,
): string {
  const items = (workflow?.steps ?? []).flatMap((step) => step.items ?? []);
  const report = [...(unified?.assets ?? []), ...items.flatMap(({ payload }) => payload?.sources_payload?.assets ?? [])]
    .map(({ research_report }) => research_report?.source_content)
    .find(Boolean);
  // The chunks are not the answer: its citations may be renumbered at the end.
  const whole = (text?: string | null, pieces?: string[] | null): string =>
    text || (isLast ? '' : (pieces?.join('') ?? ''));
  const answers = items.flatMap(({ type, payload }) =>
    type === 'WORKFLOW_ITEM_TEXT' && payload?.text_payload?.variant === 'answer' ? [payload.text_payload] : [],
  );
  const texts = answers.map((answer) => whole(answer.text, answer.chunks));
  return report || whole(asked?.answer, asked?.chunks) || texts.filter(Boolean).join('\n\n');
}

/** A marker `[n]` stays in the text, since the model wrote it and it cannot be told from a list of one number. */
function cited(text: string, { web_results: results }: Document): Pick<Reading, 'citations' | 'linkedText'> {
  const citations: Citation[] = [];
  let [linked, done] = ['', 0];
  for (const { 0: marker, index, groups } of markersIn(text, CITATION)) {
    const { url, name } = results?.web_results?.[Number(groups!.number) - 1] ?? {};
    if (!url) continue;
    linked += `${text.slice(done, index)}[${marker}](${url.replaceAll(/[\s()]/g, escaped)})`;
    done = index + marker.length;
    citations.push({ url, title: name || null, at: done });
  }
  return { citations, linkedText: citations.length > 0 ? linked + text.slice(done) : null };
}

const escaped = (char: string): string => ({ '(': '%28', ')': '%29' })[char] ?? encodeURIComponent(char);

/** The blocks of one turn, each given outright or as JSON Patch. */
export class Blocks {
  private readonly document: Tree = {};

  take(block: Block): void {
    const { intended_usage: usage, diff_block: diff } = block;
    const field = FIELDS.get(usage);
    if (!field) return;
    if (diff?.field === field) for (const patch of diff.patches) this.patch(usage, patch);
    else if (isTree(block[field]))
      this.document[usage] = usage === 'ask_text' ? this.extended(block[field]) : block[field];
  }

  /** `isLast`: these are the blocks of the last event, which has each whole. */
  read(isLast: boolean): Pick<Reading, 'text' | 'citations' | 'linkedText'> {
    // A half-built block that does not fit costs only the partial text.
    const document = (isLast ? documentSchema : documentSchema.catch({})).parse(this.document);
    const text = answerIn(document, isLast);
    return { text, ...cited(text, document) };
  }

  /** A Markdown block brings only the chunks from its offset on. */
  private extended(given: unknown): Tree {
    const { answer, chunks: added, chunk_starting_offset: offset } = markdown.parse(given);
    const earlier = (this.document.ask_text as Tree | undefined)?.chunks;
    const all: unknown[] = Array.isArray(earlier) ? earlier : [];
    all.length = Math.min(all.length, offset ?? 0);
    for (const chunk of added ?? []) all.push(chunk);
    return { answer, chunks: all };
  }

  /** A patch that does not fit costs only the partial text, since the last event does not depend on patches. */
  private patch(usage: string, { op, path, value }: Tree & { op: string; path: string }): void {
    const operation = { op: path === '' ? 'add' : op, path: `/${usage}${path}`, value } as Operation;
    // The library also follows inherited names, such as `toString`.
    const isInDocument = isTree(Pointer.fromJSON(operation.path).evaluate(this.document).parent);
    if (!OPERATIONS.includes(op) || !isInDocument || applyPatch(this.document, [operation])[0])
      delete this.document[usage];
  }
}

import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** Saved pages of Zyte's article extraction benchmark, with the text that its authors labelled. */
export const ARTICLES = resolve(import.meta.dirname, '../../../shared/articles');
export const hasArticles = existsSync(ARTICLES);

export interface Article {
  url: string;
  html: string;
  truth: string;
  /** Every third page by id. No rule was written or tuned while looking at these. */
  isHeldOut: boolean;
}

export function readArticles(): Article[] {
  const labels: Record<string, { url: string; articleBody: string }> = JSON.parse(
    readFileSync(join(ARTICLES, 'ground-truth.json'), 'utf8'),
  );
  return Object.keys(labels)
    .toSorted()
    .map((id, at) => ({
      url: labels[id]!.url,
      html: gunzipSync(readFileSync(join(ARTICLES, `${id.slice(0, 12)}.html.gz`))).toString(),
      truth: labels[id]!.articleBody,
      isHeldOut: at % 3 === 2,
    }));
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

function shinglesOf(text: string): string[] {
  const words = wordsOf(text);
  const count = words.length > 0 ? Math.max(1, words.length - 3) : 0;
  return Array.from({ length: count }, (_, at) => words.slice(at, at + 4).join(' '));
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The benchmark's metric: the F1 of the mean precision and the mean recall of each page's runs of four words. */
export function f1Of(pages: { truth: string; text: string }[]): number {
  const [precisions, recalls]: [number[], number[]] = [[], []];
  for (const { truth, text } of pages) {
    const [wanted, found] = [shinglesOf(truth), shinglesOf(text)];
    const left = new Map<string, number>();
    for (const shingle of wanted) left.set(shingle, (left.get(shingle) ?? 0) + 1);
    const right = found.filter((shingle) => left.set(shingle, (left.get(shingle) ?? 0) - 1).get(shingle)! >= 0).length;
    if (found.length > 0) precisions.push(right / found.length);
    if (wanted.length > 0) recalls.push(right / wanted.length);
  }
  return (2 * mean(precisions) * mean(recalls)) / (mean(precisions) + mean(recalls));
}

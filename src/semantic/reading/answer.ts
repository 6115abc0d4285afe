import type { ModelAnswer } from '../../contract/page/assist.ts';
import { bestPassages } from '../../web/extract/passages.ts';
import { concealer } from '../conceal.ts';
import { invalidReply } from '../models/endpoint.ts';
import { MAX_QUESTIONS } from '../models/validate.ts';
import { UNTRUSTED, type Reader } from './reader.ts';

/** The most of a page's text, and of its console, that a model is shown. */
const PAGE_CHARS = 12_000;
const LOG_CHARS = 6000;
const LINE_CHARS = 600;
/** The probability at which a model that only picks counts a passage as relevant. */
const RELEVANT = 0.65;
const PIECE = new RegExp(String.raw`\S.{0,${LINE_CHARS}}(?=\s|$)|\S.{0,${LINE_CHARS}}`, 'gu');

export const TRIAGE = 'Which messages are real faults? List them, the most severe first, and leave out noise.';

interface Source {
  /** What the lines are, in words. */
  kind: string;
  lines: string[];
  partial: boolean;
}

/** As many of the first lines as fit. */
export function fitting<Line>(lines: Line[], chars: number, textOf: (line: Line) => string = String): Line[] {
  let used = 0;
  return lines.filter((line) => (used += textOf(line).length + 1) <= chars);
}

/** Joins neighbouring lines until there are few enough for one call. */
function passagesOf(lines: string[]): string[] {
  const size = Math.ceil(lines.length / MAX_QUESTIONS);
  return Array.from({ length: Math.ceil(lines.length / size) }, (_, at) =>
    lines.slice(at * size, (at + 1) * size).join('\n'),
  );
}

/** Has a model answer from some lines. The answer of a model that only picks is the lines that it finds relevant. */
async function answerFrom(reader: Reader, question: string, { kind, lines, partial }: Source): Promise<ModelAnswer> {
  const { provider, model } = reader;
  if ('write' in reader) {
    const { reply, wasCut = false } = await reader.write({
      instructions: `Answer the question briefly, from ${kind} alone. If that does not tell, say so. ${UNTRUSTED}`,
      text: `Question: ${question}\n\nHere is ${kind}:\n${lines.join('\n')}`,
    });
    if (!reply.trim()) throw invalidReply(reader, 'it is empty');
    return { provider, model, partial: partial || wasCut, answer: reply.trim() };
  }
  const passages = passagesOf(lines).map((text, index) => ({ id: `passage_${index}`, text }));
  const questions = passages.map(({ id }) => {
    const instructions = `Does ${id} of ${kind} help to answer this? ${UNTRUSTED}\nQuestion: ${question}`;
    return [id, { instructions, choices: { relevant: null, not_relevant: null } }] as const;
  });
  const { decisions } = await reader.decide({ state: { passages }, questions: Object.fromEntries(questions) });
  const relevant = passages.filter(({ id }) => decisions[id]!.probabilities.relevant! >= RELEVANT);
  return {
    provider,
    model,
    partial,
    answer: relevant.map(({ text }) => text).join('\n') || 'Nothing in it answers that.',
  };
}

const withoutModel = ({ provider, model }: Reader, answer: string): ModelAnswer => ({
  provider,
  model,
  partial: false,
  answer,
});

/** Answers from a page's text. Of a long page, the model is shown the passages that match the question, then the start. */
export async function askPage(reader: Reader, question: string, text: string): Promise<ModelAnswer> {
  const pieces = text.match(PIECE) ?? [];
  if (pieces.length === 0) return withoutModel(reader, 'The page shows no text.');
  const partial = fitting(pieces, PAGE_CHARS).length < pieces.length;
  const matching = new Set(partial ? bestPassages(pieces.join('\n\n'), question).split('\n\n') : []);
  // A match's neighbours come with it, since a label and its value are often two lines.
  const isNearMatch = (at: number): boolean => [at - 1, at, at + 1].some((one) => matching.has(pieces[one]!));
  const places = [...pieces.keys()];
  const wanted = [...new Set([...places.filter(isNearMatch), ...places])];
  const shown = fitting(wanted, PAGE_CHARS, (at) => pieces[at]!).toSorted((one, other) => one - other);
  const hide = concealer({}, []);
  return answerFrom(reader, question, {
    kind: "the page's text",
    lines: shown.map((at) => hide(pieces[at]!)),
    partial,
  });
}

/** Answers from the newest of a console's messages. One that is repeated is shown once. */
export async function askLog(
  reader: Reader,
  question: string,
  messages: string[],
  isWhole: boolean,
): Promise<ModelAnswer> {
  if (messages.length === 0) return withoutModel(reader, 'No messages.');
  const hide = concealer({}, []);
  const newestFirst = [...new Set(messages.toReversed())].map((line) => hide(line).slice(0, LINE_CHARS).toWellFormed());
  const lines = fitting(newestFirst, LOG_CHARS).toReversed();
  return answerFrom(reader, question, {
    kind: "the page's console",
    lines,
    partial: !isWhole || lines.length < newestFirst.length,
  });
}

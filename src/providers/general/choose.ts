import { closedAnswer } from '../../../machines/round/sentinel.ts';
import { comparerFor, type Agreement } from './agreement.ts';
import type { GeneralWitness } from './witness.ts';

/** One reading of the answer on the page, as Markdown without the sentinel. */
interface Shown {
  markdown: string;
  /** The prose before it that this reading takes for notes. */
  leftOut: string[];
}

export interface PageAnswer {
  /** The ways to delimit the answer, the widest first. */
  readings: Shown[];
  isSure: boolean;
  mayBeThinking: boolean;
}

type Traffic = Pick<GeneralWitness, 'candidates' | 'marksThinking' | 'neverSaid' | 'rulesOut'>;

export type Choice =
  { comparison: 'agrees' | 'ahead'; text: string } | { comparison: 'ahead' | 'thinking' | 'none'; text?: undefined };

/** Some models put their thinking in the text, between tags. */
const THINKING_TAGS =
  /^\s*<(think|thinking|thought|reasoning)>[^]*?(<\/\1>|$)|^\s*<details\b[^>]*(reasoning|think)[^]*?(<\/details>|$)/i;
/** The speaker's name, where a page writes it into the message: "**Bot:** Hello". */
const SPEAKER = /^(?:\*\*[^*\n:：]{1,30}(?:[:：]\*\*|\*\* ?[:：])|[^*\n:：]{1,30}[:：])\s*/;
/** The kinds of agreement that count, the best first. */
const AGREEING: Agreement[] = ['exact', 'words', 'wordsOnly'];

/** Whether a source agrees with the page, and the answer in it without its thinking or its sentinel. */
function compareSource(source: string, compare: (source: string) => Agreement, sentinel: string) {
  const thought = THINKING_TAGS.exec(source)?.[0] ?? '';
  const [whole, answer] = [source, source.slice(thought.length)].map((text) => closedAnswer(text, sentinel));
  const text = (answer ?? whole)?.replace(/^\s*\n|^ (?! )/, '');
  if (text === undefined) return undefined;
  const agreement = compare(text);
  // A page that does not know the tags shows the thinking as a part of the answer.
  return {
    text,
    agreement: agreement === 'none' && thought && whole ? compare(whole) : agreement,
    isThinking: answer === null,
  };
}

/** The answer in what a copy button gave, if that agrees with a reading of the page. */
export function answerInCopy(copied: string, { readings }: PageAnswer, sentinel: string): string | undefined {
  const compared = readings.map(({ markdown }) => compareSource(copied, comparerFor(markdown), sentinel));
  return compared.find((one) => one && !one.isThinking && AGREEING.includes(one.agreement))?.text;
}

function chooseFor(
  { markdown }: Shown,
  mayCut: boolean,
  traffic: Traffic,
  clean: (text: string) => string,
  sentinel: string,
): Choice {
  const [compare, results] = [comparerFor(markdown), new Map<string, ReturnType<typeof compareSource>>()];
  const compared = traffic.candidates(markdown).flatMap((candidate) => {
    if (candidate.form === 'cut' && !mayCut) return [];
    if (!results.has(candidate.text))
      results.set(candidate.text, compareSource(clean(candidate.text), compare, sentinel));
    const result = results.get(candidate.text);
    // Joined strings that open otherwise than the page have lost their first marks.
    if (!result || (result.agreement === 'wordsOnly' && candidate.form !== 'whole')) return [];
    return { ...candidate, ...result, isThinking: candidate.isThinking || result.isThinking };
  });
  const agreeing = compared.filter(({ agreement }) => AGREEING.includes(agreement));
  const answers = agreeing.filter(({ isThinking }) => !isThinking);
  const isOtherHeading = (text: string): number => Number(/^#*/.exec(text)![0] !== /^#*/.exec(markdown)![0]);
  // Of two that show the same, the longer has the Markdown that the other lacks.
  const [best] = answers.toSorted(
    (one, other) =>
      AGREEING.indexOf(one.agreement) - AGREEING.indexOf(other.agreement) ||
      isOtherHeading(one.text) - isOtherHeading(other.text) ||
      other.text.trim().length - one.text.trim().length,
  );
  if (best)
    return { comparison: answers.every(({ isOvertaken }) => isOvertaken) ? 'ahead' : 'agrees', text: best.text };
  if (agreeing.length > 0) return { comparison: 'thinking' };
  return {
    comparison: compared.some(({ agreement, isThinking }) => agreement === 'hasMoreCode' && !isThinking)
      ? 'ahead'
      : 'none',
  };
}

/**
 * The text in the traffic that is the answer on the page. Prose that the page is in doubt about is left out only if the
 * traffic rules it out, and what may be thinking is taken only if the traffic marks its own thinking.
 */
export function answerInTraffic(
  traffic: Traffic,
  page: PageAnswer,
  clean: (text: string) => string,
  sentinel: string,
): Choice {
  const choices = page.readings
    .filter(({ leftOut }) => leftOut.every((note) => traffic.rulesOut(note)))
    .map((shown) => chooseFor(shown, page.isSure || shown === page.readings[0], traffic, clean, sentinel));
  const markdown = page.readings[0]?.markdown ?? '';
  const speaker = SPEAKER.exec(markdown)?.[0];
  if (
    speaker &&
    choices.every(({ comparison }) => comparison === 'none') &&
    traffic.neverSaid(speaker.replaceAll('*', '').trim())
  )
    choices.push(chooseFor({ markdown: markdown.slice(speaker.length), leftOut: [] }, false, traffic, clean, sentinel));
  const choice =
    choices.find(({ text }) => text !== undefined) ?? choices.find(({ comparison }) => comparison !== 'none');
  return !choice || (page.mayBeThinking && !traffic.marksThinking) ? { comparison: 'none' } : choice;
}

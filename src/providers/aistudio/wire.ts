import type { Site } from '../site.ts';
import { ArrayMessage } from '../wire/array-message.ts';
import { jsonScanner, utf8Text } from '../wire/framings.ts';
import { failedCall } from '../wire/grpc.ts';
import type { CitedSource } from '../wire/markers.ts';
import { sentMessage } from '../wire/reader.ts';
import { storedReplies } from '../wire/stored.ts';
import type { Citation, Outgoing, Parser, PartialReading, ReplyStatus, SentMessage, Sink } from '../wire/types.ts';
import { jsonOf, pathOf } from '../wire/values.ts';

const GENERATE = 'MakerSuiteService/GenerateContent';
const LOAD_PROMPT = 'MakerSuiteService/ResolveDriveResource';

const PART = { text: 2, inlineData: 3, isThinking: 13 };
/** Files, code, tool calls, their results, and marks of thinking. Any other field may be the text, moved. */
const OTHER_PARTS = [3, 6, 7, 8, 9, 11, 12, 13, 15, 26, 27];
const CANDIDATE = { content: 1, finishReason: 2, grounding: 8 };
const STORED_TURN = { text: 1, role: 9, finishReason: 17, isThinking: 20 };
const THINKING_LEVELS = [null, 'low', 'medium', 'high', 'minimal'];
const FILTERS = [3, 4, 7, 8, 9, 11, 14];
const ENDINGS: Record<number, ReplyStatus> = { 0: 'streaming', 1: 'finished', 2: 'cut_off', 5: 'failed' };

const modelIn = (name: string): string | null => name.replace(/^models\//, '') || null;

function endingFor(reason: number): PartialReading {
  if (FILTERS.includes(reason)) return { status: 'refused', error: `A filter blocked the answer (reason ${reason})` };
  const status = ENDINGS[reason] ?? 'unrecognised';
  return { status, error: status === 'failed' ? `The answer ended early (reason ${reason})` : null };
}

/** The request has the whole history, with our turn last. */
function readSend(outgoing: Outgoing): SentMessage | null {
  if (outgoing.via !== 'http' || !pathOf(outgoing).endsWith(GENERATE)) return null;
  const request = new ArrayMessage(jsonOf(outgoing.body));
  const turn = request.messages(2).at(-1);
  if (turn?.text(2) !== 'user') return null;
  const effort = THINKING_LEVELS[request.message(4).message(17).number(4)] ?? null;
  const texts = turn.messages(1).map((part) => part.text(PART.text));
  return sentMessage({ text: texts.join(''), served: { model: modelIn(request.text(1)), effort } });
}

/**
 * The reply is one array that grows: `[[frame, …], error]`. Each frame is given as it comes, and the root, without its
 * frames, once that is closed.
 */
function growingArray(onFrame: (frame: ArrayMessage) => void, onRoot: (root: ArrayMessage) => void): Sink {
  let [root, depth] = ['', 0];
  const takeValue = (source: string): void => {
    if (root === '[[') onFrame(new ArrayMessage(JSON.parse(source)));
    else root += source;
  };
  const takeChar = (char: string): void => {
    if (/\s/.test(char) || (root === '[[' && char === ',')) return;
    if (depth === 0 && (root || char !== '[')) throw new Error('Text outside the array');
    root += char;
    depth += Number(char === '[') - Number(char === ']');
    if (depth === 0) onRoot(new ArrayMessage(JSON.parse(root)));
  };
  return utf8Text(jsonScanner(takeValue, takeChar, 2));
}

/** Each supported passage is found by its words, since the unit of its offsets is not confirmed. */
function citationsIn(grounding: ArrayMessage, text: string): Citation[] {
  const sources = grounding
    .messages(2)
    .map((source): CitedSource => ({ url: source.message(1).text(1), title: source.message(1).text(2) || null }));
  const uncited = new Set(sources);
  let searchFrom = 0;
  const cited = grounding.messages(3).flatMap((support) => {
    const passage = support.message(1).text(4);
    const start = passage ? text.indexOf(passage, searchFrom) : -1;
    if (start >= 0) searchFrom = start;
    const named = support.list(2).flatMap((index) => sources[Number(index)] ?? []);
    for (const source of named) uncited.delete(source);
    return named.map((source) => ({ ...source, at: start < 0 ? null : start + passage.length }));
  });
  return [...cited, ...[...uncited].map((source) => ({ ...source, at: null }))].filter(({ url }) => url);
}

function parseReply(): Parser {
  let [text, reason, hasBegun] = ['', 0, false];
  let [grounding, answerId] = [new ArrayMessage([]), ''];
  let ending: PartialReading | undefined;
  const images: string[] = [];

  function takePart(part: ArrayMessage): void {
    if (part.number(PART.isThinking)) return;
    if (!part.has(PART.text) && !part.fields.every((field) => OTHER_PARTS.includes(field)))
      throw new Error('Unknown part');
    text += part.text(PART.text);
    const data = part.message(PART.inlineData);
    if (data.text(1).startsWith('image/')) images.push(`data:${data.text(1)};base64,${data.text(2)}`);
  }

  function takeFrame(frame: ArrayMessage): void {
    [hasBegun, answerId] = [true, frame.text(8) || answerId];
    const [candidate] = frame.messages(1);
    if (!candidate) return;
    candidate.message(CANDIDATE.content).messages(1).forEach(takePart);
    reason = candidate.number(CANDIDATE.finishReason) || reason;
    if (candidate.has(CANDIDATE.grounding)) grounding = candidate.message(CANDIDATE.grounding);
  }

  function takeRoot(root: ArrayMessage): void {
    const error = root.message(2);
    ending = root.has(2) ? failedCall(error.number(1), error.text(2)) : endingFor(reason);
    if (ending.status === 'finished' && !text && images.length === 0) ending = { status: 'unrecognised' };
  }

  return {
    open: ({ isSend }) => (isSend ? growingArray(takeFrame, takeRoot) : null),
    read: () => ({
      status: hasBegun ? 'streaming' : 'waiting',
      text,
      images: [...images],
      citations: citationsIn(grounding, text),
      answerId: answerId || null,
      ...ending,
    }),
  };
}

/** A saved prompt is a flat list of turns, in which thinking is a turn of its own. */
function readStored(prompt: ArrayMessage, isOurPrompt: (prompt: string) => boolean): PartialReading | undefined {
  const turns = prompt.message(14).messages(1);
  const isUser = (turn: ArrayMessage): boolean => turn.text(STORED_TURN.role) === 'user';
  const ours = turns.findIndex((turn) => isUser(turn) && isOurPrompt(turn.text(STORED_TURN.text)));
  if (ours < 0) return undefined;
  const next = turns.findIndex((turn, index) => index > ours && isUser(turn));
  const answer = turns
    .slice(ours + 1, next < 0 ? undefined : next)
    .filter((turn) => !turn.number(STORED_TURN.isThinking));
  const reason = answer.at(-1)?.number(STORED_TURN.finishReason) ?? 0;
  return { ...endingFor(reason), text: answer.map((turn) => turn.text(STORED_TURN.text)).join('') };
}

const parseStored = (isOurPrompt: (prompt: string) => boolean): Parser =>
  storedReplies(
    (source) => pathOf(source).endsWith(LOAD_PROMPT),
    (body) => readStored(new ArrayMessage(jsonOf(body)).message(1), isOurPrompt),
  );

export const wire: Site['wire'] = { sendPath: `${GENERATE}$`, readSend, parseReply, parseStored };

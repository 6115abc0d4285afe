import { ArrayMessage, nested } from '../wire/array-message.ts';
import { jsonValues } from '../wire/framings.ts';
import { failedCall } from '../wire/grpc.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Parser, PartialReading, SentMessage, Sink } from '../wire/types.ts';
import { pathOf } from '../wire/values.ts';
import { candidateId, conversationIdIn, GeminiTurn, readCandidate } from './reply-message.ts';

// Gemini's older transport, and its stored conversations: Google's `batchexecute` framing.

export const STREAM_GENERATE = 'BardFrontendService/StreamGenerate';
const READ_CONVERSATION = 'hNvQHb';

const USAGE_LIMIT = 1037;
const ERRORS: Record<number, string> = {
  [USAGE_LIMIT]: 'The usage limit has been reached',
  1013: 'A temporary fault',
  1050: 'The model does not match the conversation',
  1052: 'The model is not available',
  1060: 'This IP address is blocked',
};

/** The data items of a reply. The lengths between them are skipped, since recordings count them in different ways. */
function dataItems(onItem: (item: ArrayMessage) => void): Sink {
  return jsonValues(
    (frame) => {
      for (const item of new ArrayMessage([frame]).messages(1)) if (item.text(1) === 'wrb.fr') onItem(item);
    },
    { between: /[\s\d)\]}']/ },
  );
}

const bodyOf = (item: ArrayMessage): ArrayMessage => new ArrayMessage(JSON.parse(item.text(3)));

function failureIn(status: ArrayMessage): PartialReading {
  const code = status.messages(3)[0]?.message(2).number(1);
  if (!code) return failedCall(status.number(1));
  return { status: code === USAGE_LIMIT ? 'limited' : 'failed', error: `${ERRORS[code] ?? 'Error'} (${code})` };
}

export function readStreamGenerateSend(form: URLSearchParams): SentMessage | null {
  const request = new ArrayMessage(JSON.parse(new ArrayMessage(JSON.parse(form.get('f.req') ?? '')).text(2)));
  const prompt = request.message(1);
  if (!prompt.text(1)) return null;
  return sentMessage({
    text: prompt.text(1),
    conversationId: conversationIdIn(request.message(3)),
    files: prompt.messages(4).map((file) => ({ name: file.text(2), bytes: null })),
  });
}

export function parseStreamGenerate(): Parser {
  const turn = new GeminiTurn();
  const take = (item: ArrayMessage): void => {
    if (item.has(3)) turn.take(bodyOf(item));
    if (item.has(6)) turn.fail(failureIn(item.message(6)));
  };
  return { open: ({ isSend }) => (isSend ? dataItems(take) : null), read: () => turn.read() };
}

function readStoredTurn(turn: ArrayMessage): PartialReading {
  const answer = turn.message(4);
  const [candidates, chosenId] = [answer.messages(1), answer.text(4)];
  const chosen = chosenId ? candidates.find((one) => candidateId(one) === chosenId) : candidates[0];
  if (!chosen) return { status: 'waiting' };
  return {
    ...readCandidate(chosen),
    conversationId: conversationIdIn(turn.message(1)),
    model: answer.text(22) || null,
  };
}

export function parseStored(isOurPrompt: (prompt: string) => boolean): Parser {
  let ours: ArrayMessage | undefined;
  const take = (item: ArrayMessage): void => {
    if (item.text(2) !== READ_CONVERSATION || !item.has(3)) return;
    // The newest turn comes first.
    const turns = bodyOf(item).messages(1);
    ours = turns.findLast((turn) => isOurPrompt(nested(turn, 3, 1).text(1))) ?? ours;
  };
  return {
    open: (source) => (source.via === 'http' && pathOf(source).endsWith('/batchexecute') ? dataItems(take) : null),
    read: () => (ours ? readStoredTurn(ours) : { status: 'waiting' }),
  };
}

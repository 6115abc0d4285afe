import { inFence } from '../../base/answers/fences.ts';
import { normalizePrompt } from '../../contract/rounds/prompt.ts';

export interface ChatFile {
  name: string;
  hash: string;
  content: Buffer;
}

/** One message of a history that a chat client keeps itself, and sends whole each time. */
export interface ChatMessage {
  role: 'system' | 'user' | 'assistant';
  text: string;
  files: ChatFile[];
}

const headings = { system: 'Instructions', user: 'User', assistant: 'Assistant' };

const TRANSCRIPT =
  "Below is a conversation in which you are the assistant. Follow any instructions in it, and write the assistant's next message: only its text, with no heading or fence around it.";

/** A message under its heading. The fence keeps its text from passing for another message. */
function quoted({ role, text, files }: ChatMessage): string {
  const attached = files.length > 0 && `Attached: ${files.map(({ name }) => name).join(', ')}`;
  return [`## ${headings[role]}`, text.trim() && inFence(text, ''), attached].filter(Boolean).join('\n\n');
}

/** The one prompt that stands for these messages. A user's only message goes as it is, with any instructions after it. */
export function promptOf(messages: ChatMessage[]): string {
  const said = messages.filter(({ role }) => role !== 'system');
  if (said.length > 1 || said[0]?.role === 'assistant')
    return normalizePrompt([TRANSCRIPT, ...messages.map(quoted)].join('\n\n'));
  const instructions = messages.filter(({ role, text }) => role === 'system' && text.trim()).map(({ text }) => text);
  const own = said[0]?.text.trim() ? said[0].text : said[0]?.files.length ? 'See what is attached.' : '';
  if (!own || instructions.length === 0) return normalizePrompt(own || instructions.join('\n\n'));
  const quotation = inFence(instructions.join('\n\n'), '');
  return normalizePrompt(
    `${own}\n\nFollow these instructions, now and in the rest of this conversation:\n\n${quotation}`,
  );
}

/** The files of these messages, each once. */
export const filesOf = (messages: ChatMessage[]): ChatFile[] => [
  ...new Map(messages.flatMap(({ files }) => files).map((file) => [file.name, file])).values(),
];

/** A history split at its last answer. Undefined if it has none. */
export function splitAtLastAnswer(messages: ChatMessage[]) {
  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  return at < 0 ? undefined : { before: messages.slice(0, at), answer: messages[at]!, after: messages.slice(at + 1) };
}

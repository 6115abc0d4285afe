import { replyOf, type FileCard, type Ending, type Failure, type Reply } from '../../conversation.ts';
import type { PageTurn } from './wire.ts';

/** The ending that a format's code stands for, given its codes by ending. Where endings share a code, the first. */
export const endingOf = <Code>(codes: Partial<Record<Ending | 'error', Code>>, code: Code): Reply['ending'] =>
  (Object.entries(codes).find(([, other]) => other === code)?.[0] as Reply['ending']) ?? null;

export const pageTurn = (id: string, prompt: string, cards: FileCard[] = [], reply: Partial<Reply> = {}): PageTurn => ({
  id,
  prompt,
  cards,
  reply: { ...replyOf({ id, prompt, updates: [] }), ...reply },
});

/** The card of a file of which the traffic gives little more than the name. */
export const cardOf = (name: string, type = ''): FileCard => ({ id: name, name, type, size: 0 });

export function fail(reply: Reply, failure: Failure): void {
  Object.assign(reply, { error: failure.text, failure, ending: 'error' });
}

/** Whether a send was answered with an HTTP error, which it then records in the reply. */
export async function isRejected(response: Response, reply: Reply): Promise<boolean> {
  if (!response.ok) fail(reply, { text: await response.text(), isLimit: response.status === 429 });
  return !response.ok;
}

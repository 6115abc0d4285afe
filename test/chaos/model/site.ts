import type { Problem, ProblemCode } from '../../../machines/round/problems.ts';
import type { Conversation } from '../../../machines/round/record.ts';
import { conversationNamed } from '../../machine/requests.ts';
import type { Dice } from './dice.ts';
import type { Faults } from './faults.ts';
import type { Scheduler } from './scheduler.ts';

export interface Prompt {
  roundId: string;
  sentinel: string;
  /** How often a person had said `resend` when it was typed. Each time allows one more send. */
  resends: number;
}

export interface Message extends Prompt {
  conversation: Conversation;
  /** All that the site will ever write, which is not always the whole answer. */
  answer: string;
  finishedAt: number;
}

const MAX_WRITING_MS = 4000;

export const problem = (code: ProblemCode): Problem => ({ code, message: `The site shows ${code}.` });
export const rightAnswerTo = (roundId: string): string => `The whole answer to ${roundId}.`;

/** One account at a chat site. Its ledger is the truth that the engine's records are checked against. */
export class Site {
  readonly ledger: Message[] = [];
  /** What every page of the account shows for now. */
  trouble: Problem | undefined;
  onAccept?: (message: Message) => void;
  private readonly full = new Set<string>();

  constructor(
    private readonly dice: Dice,
    private readonly clock: Scheduler,
    private readonly faults: Faults,
    private readonly note?: (line: string) => void,
  ) {}

  /** A problem is a 4xx: the prompt was not taken. */
  receive(prompt: Prompt, into: Conversation | null): Message | Problem {
    const { roundId, sentinel } = prompt;
    if (this.trouble?.code === 'rate_limited' || this.trouble?.code === 'signed_out') return this.trouble;
    if (into && this.faults.strikes('full_conversation', into.id)) this.full.add(into.id);
    if (this.isFull(into)) return problem('conversation_full');

    const whole = `${rightAnswerTo(roundId)}\n\n${sentinel}`;
    const message = {
      conversation: into ?? conversationNamed(`chat-${this.dice.serial()}`),
      answer: this.faults.strikes('cut_answer', roundId) ? whole.slice(0, this.dice.below(whole.length)) : whole,
      finishedAt: this.clock.now + this.dice.below(MAX_WRITING_MS),
      ...prompt,
    };
    this.ledger.push(message);
    this.note?.(`${roundId}: THE SITE ACCEPTS the prompt, in ${message.conversation.id}`);
    this.onAccept?.(message);
    return message;
  }

  isFull(conversation: Conversation | null): boolean {
    return conversation !== null && this.full.has(conversation.id);
  }

  isWriting({ finishedAt }: Message): boolean {
    return this.clock.now < finishedAt;
  }

  answerSoFar(message: Message): string {
    return this.isWriting(message) ? message.answer.slice(0, message.answer.length / 4) : message.answer;
  }

  messageIn(conversation: Conversation | null, sentinel: string): Message | undefined {
    return this.ledger.find((sent) => sent.sentinel === sentinel && sent.conversation.id === conversation?.id);
  }

  /** A search may miss a conversation that exists. */
  search(sentinel: string): Conversation | undefined {
    const found = this.ledger.find((sent) => sent.sentinel === sentinel);
    return found && !this.faults.strikes('unlisted_conversation', found.roundId) ? found.conversation : undefined;
  }
}

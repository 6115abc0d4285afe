import { sha256 } from '../../../base/files.ts';
import { mintRoundId } from '../../../contract/ids.ts';
import type { Scope } from '../../../contract/protocol.ts';
import { lastPartOf } from '../../../engine/rounds/continuations.ts';
import { noteAnswered, noteUnanswered, unansweredIds } from '../../../store/chat-requests.ts';
import { storeTime, type Store } from '../../../store/connection.ts';
import { ATTACH_WINDOW_MS } from '../../../store/create.ts';
import { findRound } from '../../../store/records.ts';
import type { Question } from './request.ts';

/** An SDK whose reply was lost on the way tries again within this time. */
const LOST_REPLY_MS = 30_000;

/** A request's hold on a round's id. Disposing of it without `settle` leaves the round for the request's repeat. */
export interface Claim extends Disposable {
  id: string;
  /** Notes that the reply has been sent whole, or the request refused, so that the same request is now a new question. */
  settle(): Promise<void>;
}

/** The id of the round that asks anew, in a new chat, what the round `id` could not ask as a follow-up. */
export const newChatIdOf = (id: string): string => `${id}n`;

function digestOf({ messages, ...rest }: Question, scope: Scope): string {
  const said = messages.map(({ role, text, files }) => [role, text, files.map(({ name, hash }) => [name, hash])]);
  return sha256(JSON.stringify([scope, rest, said]));
}

/**
 * Tells a retry from a new question. Most clients do not mark their retries, so the rule is surf's usual one: the same
 * question gets the round whose reply nobody has had, unless another connection is still waiting for that.
 */
export class Claims {
  /** The round that each open connection waits for. */
  private readonly held = new Set<Claim>();
  /** The round that has just answered each question. */
  private readonly justSettled = new Map<string, string>();

  constructor(private readonly store: Store) {}

  /** Calls must not overlap. `isRetry` is the client's own word that it has sent this before. */
  async claim(question: Question, scope: Scope, isRetry: boolean): Promise<Claim> {
    const digest = digestOf(question, scope);
    await this.forgetOld(digest);
    // Nothing is awaited between this and the choice, or a round that answers meanwhile would look abandoned.
    const open = await unansweredIds(this.store, digest);
    const abandoned = open.find((id) => ![...this.held].some((claim) => claim.id === id));
    // A retry's first connection may have died without our noticing.
    const id = abandoned ?? (isRetry ? (open.at(-1) ?? this.justSettled.get(digest)) : undefined) ?? mintRoundId();
    await noteUnanswered(this.store, digest, id);
    const claim: Claim = {
      id,
      settle: () => this.settle(digest, id),
      [Symbol.dispose]: () => void this.held.delete(claim),
    };
    this.held.add(claim);
    return claim;
  }

  private async settle(digest: string, id: string): Promise<void> {
    this.justSettled.set(digest, id);
    setTimeout(() => this.justSettled.get(digest) === id && this.justSettled.delete(digest), LOST_REPLY_MS).unref();
    await noteAnswered(this.store, digest, id);
  }

  /** Forgets the question's unanswered rounds that ended too long ago to be meant. */
  private async forgetOld(digest: string): Promise<void> {
    const { store } = this;
    for (const id of await unansweredIds(store, digest)) {
      const found = (await findRound(store, newChatIdOf(id))) ?? (await findRound(store, id));
      const endedAt = found && (await lastPartOf(store, found.round)).endedAt;
      if (endedAt && (await storeTime(store)) - endedAt > ATTACH_WINDOW_MS) await noteAnswered(store, digest, id);
    }
  }
}

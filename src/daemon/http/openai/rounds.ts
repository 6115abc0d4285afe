import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf } from '../../../base/errors.ts';
import { mintRoundId } from '../../../contract/ids.ts';
import type { CommandName, InputOf, OutputOf, UpdateOf } from '../../../contract/index.ts';
import { assertAttachable, assertFewEnough } from '../../../contract/rounds/attachments.ts';
import type { RoundView } from '../../../contract/rounds/views.ts';
import { filesOf, promptOf, type ChatFile, type ChatMessage } from '../../../engine/chat/messages.ts';
import { chatModelOf } from '../../../engine/chat/models.ts';
import { findParent } from '../../../engine/chat/parent.ts';
import { askDefaultsOf, type Settings } from '../../../home/settings.ts';
import { findRound } from '../../../store/records.ts';
import type { Channel, Engine } from '../engine.ts';
import { newChatIdOf } from './claims.ts';
import type { Question } from './request.ts';

const OUTAGE_RETRY_MS = 500;
/** A follow-up's failures that mean that its conversation is gone, or that somebody else has written in it. */
const MOVED_ON = ['conversation_mismatch', 'conversation_busy'];

/** The engine's settings, with the home's default site, models and efforts as they are now. */
export const settingsOf = async ({ services }: Engine): Promise<Settings> => ({
  ...services.settings,
  ...(await askDefaultsOf(services.paths.home)),
});

/** A question's round, which is queued and awaited by the commands that every other caller uses. */
export class ChatRound {
  constructor(
    private readonly engine: Engine,
    private readonly channel: Channel,
    private readonly question: Question,
    readonly id: string,
  ) {}

  /** Queues the round unless it exists: as a follow-up if the history is a stored thread, and else whole in a new chat. */
  async queue(id = this.id): Promise<void> {
    const { store } = this.engine.services;
    if (await findRound(store, id)) return;
    const { model, effort, messages, schema, searchesWeb } = this.question;
    const settings = await settingsOf(this.engine);
    const wanted = chatModelOf(model, effort, settings);
    const parent = id === this.id ? await findParent(store, messages, wanted, settings) : undefined;
    const message = await this.messageOf(parent?.messages ?? messages);
    const input = { ...wanted, ...message, schema, web_search: searchesWeb || undefined, request_id: id, again: true };
    await (parent ? this.run('follow', { ...input, id: parent.id, follows_directly: true }) : this.run('ask', input));
  }

  /** Waits until the round has ended or needs a person, through any outage of Redis. */
  async outcome(update: (round: UpdateOf<'result'>) => void, id = this.id): Promise<RoundView> {
    const round = await this.run('result', { id, wait: true }, update).catch((error: unknown) => {
      if (failureOf(error).code !== 'redis_unavailable') throw error;
    });
    if (!round) return sleep(OUTAGE_RETRY_MS, null, this.channel).then(() => this.outcome(update, id));
    const hasMovedOn = round.id === this.id && round.parent_id && round.error && MOVED_ON.includes(round.error.code);
    if (!hasMovedOn || round.sent !== 'no') return round;
    await this.queue(newChatIdOf(id));
    return this.outcome(update, newChatIdOf(id));
  }

  async markCollected({ id }: RoundView): Promise<void> {
    await this.engine.execute('collected', { id }, { ...this.channel, signal: new AbortController().signal });
  }

  private async messageOf(messages: ChatMessage[]): Promise<Pick<InputOf<'ask'>, 'prompt' | 'attachments'>> {
    const [prompt, files] = [promptOf(messages), filesOf(messages)];
    assertFewEnough(files.length);
    for (const { name, content } of files) assertAttachable(name, content.length);
    return {
      prompt,
      attachments: files.length > 0 ? await Promise.all(files.map((file) => this.stash(file))) : undefined,
    };
  }

  private async stash({ name, content }: ChatFile) {
    const draft = mintRoundId();
    await this.run('stash', { draft, offset: 0, base64: content.toString('base64') });
    return { name, ...(await this.run('stash', { draft, offset: content.length })).stored! };
  }

  private run<Name extends CommandName>(name: Name, input: InputOf<Name>, update?: (update: UpdateOf<Name>) => void) {
    const channel = { ...this.channel, ...(update && { update: update as Channel['update'] }) };
    return this.engine.execute(name, input, channel) as Promise<OutputOf<Name>>;
  }
}

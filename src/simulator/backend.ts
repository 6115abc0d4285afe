import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { CITED_WORD, sourcesIn } from './citations.ts';
import { defaultConditions, type Conditions } from './conditions.ts';
import {
  type Chosen,
  FULL_NOTICE,
  replyOf,
  type TurnUpdate,
  type Conversation,
  type SendModes,
  type Turn,
} from './conversation.ts';
import { answeredBy } from './model-offers.ts';
import { Products } from './products.ts';
import { Uploads, type Upload } from './uploads.ts';

/** A pause that lasts until the promise settles, or for so many milliseconds. */
type Pause = Promise<unknown> | number;

/** One step of a scripted turn. `MARKER` in any text stands for the sentinel that the prompt asked for. */
export type Step = TurnUpdate | { kind: 'pause'; until: Pause } | { kind: 'drop' };

export interface Rejection {
  status: number;
  detail: string;
  /** When a 429 lifts, in Unix milliseconds. */
  resetsAt?: number;
}

/** What the site does with one prompt. */
export interface Script {
  /** The answer's text. The sentinel is added after it. */
  answer?: string;
  /** The whole turn, in place of `answer`. `drop` cuts the page's stream while generation goes on. */
  steps?: Step[];
  /** The rejections of the first sends, one each. */
  rejections?: Rejection[];
  /** A pause before the message is taken. The message is lost if the page goes first. */
  beforeAccepting?: Pause;
  /** A pause after the message is taken, before the page is told. */
  beforeReplying?: Pause;
}

/** A message that the site took. */
export interface LedgerEntry {
  site: string;
  text: string;
  conversationId: string;
  messageId: string;
  /** The model and the effort, as the request named them. */
  model: string | undefined;
  effort: string | undefined;
  files: Upload[];
  /** The page had not seen the conversation's last turn. Only ChatGPT's page says which it has seen. */
  isFork: boolean;
  receivedAt: number;
  modes?: SendModes;
  /** The text generated so far, with its sentinel. */
  answer: string;
  ending: string | null;
  endedAt: number | null;
}

interface Events {
  /** A send has come in, and is yet to be taken or rejected. */
  request: [text: string];
  send: [LedgerEntry];
  rejection: [Rejection];
  finish: [LedgerEntry];
  update: [Turn];
  drop: [Turn];
  load: [path: string];
  conditions: [];
  /** The Start button of a research plan was pressed. */
  plan: [];
}

export interface Message {
  id: string;
  text: string;
  /** The site's name; by default ChatGPT. */
  site?: string;
  conversationId: string | undefined;
  /** The id for a new conversation, where the caller has one ready. */
  newConversationId?: string;
  /** The id of the last turn that the page has. */
  afterId?: string;
  modes?: SendModes;
  model?: string;
  effort?: string;
  fileIds?: string[];
}

const CHATGPT = 'chatgpt';

const pause = (until: Pause | undefined): Promise<unknown> | undefined =>
  typeof until === 'number' ? sleep(until) : until;

const defaultAnswer = (prompt: string): string => `You said: ${prompt.split('\n', 1)[0]?.slice(0, 200)}`;

/**
 * A text in the pieces in which it is generated: a few letters each, or more if it is long. ChatGPT's may end in the
 * middle of a surrogate pair. Other sites' hold whole characters and whole citations, which their formats need.
 */
function tokensOf(text: string, site: string): string[] {
  const size = Math.max(7, Math.ceil(text.length / 200));
  const cut = (part: string): string[] => part.match(new RegExp(`[^]{1,${size}}`, site === CHATGPT ? 'g' : 'gu')) ?? [];
  const tokens: string[] = [];
  let from = 0;
  for (const { 0: cited, index } of site === CHATGPT ? [] : text.matchAll(CITED_WORD)) {
    tokens.push(...cut(text.slice(from, index)), cited);
    from = index + cited.length;
  }
  return [...tokens, ...cut(text.slice(from))];
}

/** The site behind every skin: conversations, generation that outlives any page, faults, and the ledger. */
export class Backend {
  readonly events = new EventEmitter<Events>().setMaxListeners(0);
  readonly ledger: LedgerEntry[] = [];
  readonly rejected: (Rejection & { text: string; at: number })[] = [];
  readonly pageLoads: string[] = [];
  readonly conversations = new Map<string, Conversation>();
  readonly products = new Products();
  readonly conditions: Conditions;
  readonly uploads = new Uploads();
  /** The user that every browser is signed in as. */
  userId = `user-${randomUUID()}`;
  /** The most answers that were ever being generated at once. */
  peakGenerating = 0;
  /** When the account's model was last chosen. */
  selectedAt = 0;
  /** The account's choice at each site but ChatGPT, once it has made one. */
  readonly chosen = new Map<string, Chosen>();
  private readonly exceptions = new Map<string, Partial<Conditions>>();
  private readonly scripts: (Script & { opening: string; site?: string })[] = [];
  private readonly running = new Map<Turn, LedgerEntry>();

  constructor(conditions: Partial<Conditions>) {
    this.conditions = { ...defaultConditions, ...conditions };
  }

  conditionsAt(site: string): Conditions {
    return { ...this.conditions, ...this.exceptions.get(site) };
  }

  /** Changes the conditions at one site, or at all. */
  set(conditions: Partial<Conditions>, site?: string): void {
    if (site) this.exceptions.set(site, { ...this.exceptions.get(site), ...conditions });
    else Object.assign(this.conditions, conditions);
    for (const exception of site ? [] : this.exceptions.values())
      for (const name of Object.keys(conditions)) Reflect.deleteProperty(exception, name);
    if (conditions.selected) this.selectedAt = Date.now();
    this.events.emit('conditions');
  }

  /** Scripts the answer to every prompt that starts with `opening`, at one site or at all. */
  script(opening: string, script: Script, site?: string): void {
    this.scripts.push({ ...script, opening, site, rejections: [...(script.rejections ?? [])] });
  }

  /** Adds an earlier conversation, given its prompts and the updates of their answers. */
  seed(
    turns: { prompt: string; updates: TurnUpdate[] }[],
    isFull = false,
    site = CHATGPT,
    id: string = randomUUID(),
  ): Conversation {
    const conversation = { id, site, isFull, turns: turns.map((turn) => ({ id: randomUUID(), ...turn })) };
    this.conversations.set(conversation.id, conversation);
    return conversation;
  }

  recentAt(site: string): { id: string; title: string }[] {
    const own = [...this.conversations.values()].filter((conversation) => conversation.site === site);
    return own
      .slice(-28)
      .toReversed()
      .map(({ id, turns }) => ({ id, title: turns[0]?.prompt.slice(0, 24) ?? 'New chat' }));
  }

  /** Takes or rejects a message. Returns undefined if the sender went away first. */
  async receive(
    message: Message,
    isGone: () => boolean,
  ): Promise<Rejection | { conversation: Conversation; turn: Turn } | undefined> {
    const { id, text, conversationId, site = CHATGPT } = message;
    const script: Script =
      this.scripts.findLast((one) => text.startsWith(one.opening) && (one.site ?? site) === site) ?? {};
    this.events.emit('request', text);
    await pause(script.beforeAccepting);
    if (script.beforeAccepting !== undefined && isGone()) return undefined;

    const rejection = this.rejectionOf(site, conversationId) ?? script.rejections?.shift();
    if (rejection) {
      this.rejected.push({ ...rejection, text, at: Date.now() });
      this.events.emit('rejection', rejection);
      return rejection;
    }
    const conversation =
      this.conversations.get(conversationId ?? '') ?? this.seed([], false, site, message.newConversationId);
    const files = this.uploads.readyAmong(message.fileIds);
    const cards = files.map((file) => ({ id: file.id, name: file.name, type: file.type, size: file.bytes }));
    const turn: Turn = { id, prompt: text, updates: [], model: answeredBy(this.conditions, message.model), cards };
    const entry: LedgerEntry = {
      site,
      text,
      conversationId: conversation.id,
      messageId: id,
      model: message.model,
      effort: message.effort,
      files,
      isFork: message.afterId !== undefined && message.afterId !== conversation.turns.at(-1)?.id,
      receivedAt: Date.now(),
      modes: message.modes,
      answer: '',
      ending: null,
      endedAt: null,
    };
    conversation.turns.push(turn);
    this.ledger.push(entry);
    this.running.set(turn, entry);
    this.peakGenerating = Math.max(this.peakGenerating, this.running.size);
    this.events.emit('send', entry);
    const isScripted = (script.steps ?? script.answer) !== undefined;
    void this.generate(turn, isScripted ? script : { steps: this.products.stepsFor(text, message.modes) });
    await pause(script.beforeReplying);
    return { conversation, turn };
  }

  stop(conversationId: string): void {
    const turn = this.conversations.get(conversationId)?.turns.at(-1);
    if (turn) this.play(turn, { kind: 'end', how: 'interrupted' });
  }

  private rejectionOf(site: string, conversationId: string | undefined): Rejection | undefined {
    if (['login', 'challenge'].includes(this.conditionsAt(site).access))
      return { status: 401, detail: 'Your session has expired.' };
    if (conversationId === undefined) return undefined;
    const conversation = this.conversations.get(conversationId);
    if (!conversation) return { status: 404, detail: 'Conversation not found.' };
    return conversation.isFull ? { status: 400, detail: FULL_NOTICE } : undefined;
  }

  private async generate(turn: Turn, { answer = defaultAnswer(turn.prompt), steps }: Script): Promise<void> {
    const marker = /<<<[^\s<>]+>>>$/.exec(turn.prompt)?.[0];
    const marked = (text: string): string => text.replaceAll('MARKER', () => marker ?? '');
    steps ??= [{ kind: 'text', text: marker ? `${answer}\n\nMARKER` : answer }];
    const sources = sourcesIn(steps.map((step) => (step.kind === 'text' ? step.text : '')).join(''));
    if (sources.length > 0) turn.sources = sources;
    for (const step of steps) {
      if (step.kind === 'pause') await pause(step.until);
      else if (step.kind === 'drop') this.events.emit('drop', turn);
      else if (step.kind === 'text') await this.write(turn, marked(step.text));
      else this.play(turn, step.kind === 'think' ? { ...step, note: marked(step.note) } : step);
    }
    this.play(turn, { kind: 'end', how: 'stop' });
  }

  private async write(turn: Turn, text: string): Promise<void> {
    for (const token of tokensOf(text, this.running.get(turn)?.site ?? CHATGPT)) {
      if (!this.running.has(turn)) return;
      await (this.conditions.tokenDelayMs > 0 ? sleep(this.conditions.tokenDelayMs) : nextTurn());
      this.play(turn, { kind: 'text', text: token });
    }
  }

  private play(turn: Turn, update: TurnUpdate): void {
    const entry = this.running.get(turn);
    if (entry ?? update.kind === 'research') turn.updates.push(update);
    if (!entry) return;
    const { text, ending } = replyOf(turn);
    Object.assign(entry, { answer: text, ending, endedAt: ending && Date.now() });
    this.events.emit('update', turn);
    if (!ending) return;
    this.running.delete(turn);
    this.events.emit('finish', entry);
  }
}

import type { ProtoMessage } from '../wire/protobuf.ts';
import type { Citation } from '../wire/types.ts';
import { joinBlocks, type TextBlock } from './answer.ts';

/** The field numbers of the site's schema. */
const UPDATE = { replacesAll: 1, messages: 3, groups: 4, blocks: 5, goneMessages: 10, goneGroups: 11, goneBlocks: 12 };
const MESSAGE = { id: 1, role: 3, index: 4, isComplete: 6, stopReason: 7, parentId: 11 };
const GROUP = { id: 1, messageId: 2, index: 3, style: 4 };
const BLOCK = { id: 1, groupId: 2, index: 3, text: 9, format: 10, citations: 11, images: 20, fold: 24 };
const APPEND = { blockId: 1, text: 2, citationStart: 4, citationEnd: 5, thinkingSummary: 6 };
const CITATION = { title: 2, url: 3, end: 5 };

const ASSISTANT = 2;
const GROUP_STYLE = { inline: 1, thinkingAndTools: 2 };
const TEXT_STYLE = { plain: 1, code: 3 };
const FOLDED = 2;

export interface Message {
  id: string;
  isAssistant: boolean;
  index: number;
  parentId: string;
  /** Zero until the message is complete. */
  stopReason: number;
}

interface Group {
  id: string;
  messageId: string;
  /** The one message of the update that brought it last. It stands in for a `messageId` that names no message. */
  cameWith: string | undefined;
  index: number;
  style: number;
}

interface Block extends TextBlock {
  groupId: string;
  index: number;
  style: number;
  isFolded: boolean;
  /** Since its last snapshot, something has been appended in a field that we do not know. */
  hasHole: boolean;
  images: string[];
}

const byIndex = (one: { index: number }, other: { index: number }): number => one.index - other.index;

const citationFrom = (citation: ProtoMessage): Citation => ({
  url: citation.text(CITATION.url),
  title: citation.text(CITATION.title) || null,
  at: citation.number(CITATION.end) || null,
});

/** A conversation as the timeline builds it: messages, which have groups, which have blocks, each upserted by its id. */
export class TimelineState {
  readonly messages = new Map<string, Message>();
  /** Whether the state began with a snapshot, so that nothing came before it unseen. */
  hasSnapshot = false;
  private readonly groups = new Map<string, Group>();
  private readonly blocks = new Map<string, Block>();

  update(update: ProtoMessage): void {
    if (update.number(UPDATE.replacesAll)) {
      for (const items of [this.messages, this.groups, this.blocks]) items.clear();
      this.hasSnapshot = true;
    }
    const messageIds = update.messages(UPDATE.messages).map((message) => this.putMessage(message));
    for (const group of update.messages(UPDATE.groups))
      this.putGroup(group, messageIds.length === 1 ? messageIds[0] : undefined);
    for (const block of update.messages(UPDATE.blocks)) this.putBlock(block);
    for (const id of update.texts(UPDATE.goneMessages)) this.messages.delete(id);
    for (const id of update.texts(UPDATE.goneGroups)) this.groups.delete(id);
    for (const id of update.texts(UPDATE.goneBlocks)) this.blocks.delete(id);
  }

  append(append: ProtoMessage): void {
    const block = this.blocks.get(append.text(APPEND.blockId));
    if (!block && append.has(APPEND.text)) throw new Error('Text for a block that never began');
    if (!block) return;
    const isKnown = Object.values(APPEND).some((field) => field !== APPEND.blockId && append.has(field));
    block.hasHole ||= !isKnown;
    block.text += append.text(APPEND.text);
    if (append.has(APPEND.citationStart))
      block.citations.push({ ...citationFrom(append.message(APPEND.citationStart)), at: null });
    const ended = append.has(APPEND.citationEnd) && block.citations.findLast(({ at }) => at === null);
    if (ended) ended.at = block.text.length;
  }

  /** Each prompt's text, by its message's id. */
  prompts(): Map<string, string> {
    const prompts = new Map<string, string>();
    for (const { groupId, text } of this.blocks.values()) {
      const message = this.messages.get(this.groups.get(groupId)?.messageId ?? '');
      if (message && !message.isAssistant) prompts.set(message.id, (prompts.get(message.id) ?? '') + text);
    }
    return prompts;
  }

  /** An answer is the Markdown blocks of its inline groups, but for narration that the page has folded away. */
  contentOf(id: string): ReturnType<typeof joinBlocks> & { images: string[] } {
    const all = [...this.groups.values()];
    const own = all.filter(({ messageId }) => messageId === id);
    const groups = own.length > 0 ? own : all.filter((one) => one.cameWith === id && !this.messages.has(one.messageId));
    if (groups.some(({ style }) => !Object.values(GROUP_STYLE).includes(style))) throw new Error('Unknown group style');
    const inline = groups.filter(({ style }) => style === GROUP_STYLE.inline).toSorted(byIndex);
    const places = new Map(inline.map((group, place) => [group.id, place]));
    const blocks = [...this.blocks.values()]
      .filter(({ groupId, isFolded }) => places.has(groupId) && !isFolded)
      .toSorted((one, other) => places.get(one.groupId)! - places.get(other.groupId)! || byIndex(one, other));
    if (blocks.some(({ style }) => style > TEXT_STYLE.code)) throw new Error('Unknown text style');
    const markdown = blocks.filter(({ style }) => !Object.values(TEXT_STYLE).includes(style));
    const { text, citations } = joinBlocks(markdown);
    // An empty block of Markdown among others may have its text in a field that we do not know.
    const isMissing = (block: Block): boolean => block.hasHole || (!!text && !block.text && block.style !== 0);
    if (this.messages.get(id)?.stopReason && markdown.some(isMissing)) throw new Error('Text is missing');
    // Images are a tool's results, so they may be in a group of either style.
    const groupIds = new Set(groups.map((group) => group.id));
    const images = [...this.blocks.values()].flatMap((block) => (groupIds.has(block.groupId) ? block.images : []));
    return { text, citations: citations.filter(({ url }) => url), images };
  }

  private putMessage(message: ProtoMessage): string {
    const id = message.text(MESSAGE.id);
    this.messages.set(id, {
      id,
      isAssistant: message.number(MESSAGE.role) === ASSISTANT,
      index: message.number(MESSAGE.index),
      parentId: message.text(MESSAGE.parentId),
      stopReason: message.number(MESSAGE.isComplete) && message.number(MESSAGE.stopReason),
    });
    return id;
  }

  private putGroup(group: ProtoMessage, cameWith: string | undefined): void {
    const [id, messageId] = [group.text(GROUP.id), group.text(GROUP.messageId)];
    this.groups.set(id, {
      id,
      messageId,
      cameWith,
      index: group.number(GROUP.index),
      style: group.number(GROUP.style),
    });
  }

  private putBlock(block: ProtoMessage): void {
    const id = block.text(BLOCK.id);
    const listed = block.messages(BLOCK.citations).map(citationFrom);
    // The unit of a listed citation's offset is not known, whereas one that was streamed has its exact place.
    const streamed = this.blocks.get(id)?.citations ?? [];
    const isSame = listed.every(({ url }, index) => url === streamed[index]?.url && streamed[index].at !== null);
    const imagePaths = block.messages(BLOCK.images).flatMap((image) => image.text(1) || []);
    this.blocks.set(id, {
      groupId: block.text(BLOCK.groupId),
      index: block.number(BLOCK.index),
      text: block.text(BLOCK.text),
      style: block.message(BLOCK.format).number(1),
      hasHole: false,
      isFolded: block.number(BLOCK.fold) === FOLDED,
      citations: isSame ? streamed : listed,
      images: imagePaths.map((path) => new URL(path, 'https://claude.ai').href),
    });
  }
}

import type { Conditions } from '../conditions.ts';
import { replyOf, type TurnUpdate, type Conversation } from '../conversation.ts';
import type { NovelSend, SiteSkin } from './skin.ts';
import { isRejected, pageTurn } from './wires/page-turns.ts';
import { readLines } from './wires/framings.ts';
import type { Chat, Client, PageTurn, Wire } from './wires/wire.ts';

/** Marks a send in the made-up format, which on some sites goes to the path of the real one. */
export const NOVEL_HEADER = 'sim-novel';

/** The real transport that a page speaks, or none for the made-up format. The faults that hide traffic exist only there. */
export function wireOf({ wires }: SiteSkin, conditions: Conditions): Wire | undefined {
  const { wire, transport, enciphersReply, hidesPrompt, movesSend } = conditions;
  if (wire === 'novel' || enciphersReply || hidesPrompt || movesSend) return undefined;
  return wires[['newest', 'older', 'oldest'].indexOf(transport)] ?? wires.at(-1);
}

/** The page's half of a format that no reader knows: the updates themselves, one a line. The document holds the history. */
export function novelClient(chat: Chat, skin: SiteSkin, conversation: Conversation | null): Client {
  async function follow({ id, prompt, reply }: PageTurn, response: Response): Promise<void> {
    const updates: TurnUpdate[] = [];
    chat.accept();
    for await (const line of readLines(response)) {
      updates.push(JSON.parse(line) as TurnUpdate);
      Object.assign(reply, replyOf({ id, prompt, updates }));
      chat.changed();
    }
  }
  return {
    load: async () => conversation!.turns.map((turn) => pageTurn(turn.id, turn.prompt, turn.cards, replyOf(turn))),
    async send(turn) {
      const { conversationId, turns, conditions } = chat;
      const fileIds = turn.cards.map(({ id }) => id);
      const said: NovelSend = {
        id: turn.id,
        text: turn.prompt,
        conversationId,
        isNew: turns.length === 1,
        ...chat.chosen(),
        fileIds,
      };
      const packed = conditions.hidesPrompt ? btoa(encodeURIComponent(JSON.stringify(said))) : JSON.stringify(said);
      const body = skin.sendsAs === 'form' ? new URLSearchParams({ said: packed }) : packed;
      const response = await chat.post(conditions.movesSend ? '/sim/send' : skin.sendPath, {
        body,
        headers: { [NOVEL_HEADER]: 'true' },
      });
      if (!(await isRejected(response, turn.reply))) await follow(turn, response);
    },
    resume: async (turn) => follow(turn, await fetch(`/sim/resume?id=${chat.conversationId}`)),
  };
}

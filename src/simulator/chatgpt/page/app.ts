import { FULL_NOTICE, replyOf } from '../../conversation.ts';
import type { PageData } from '../page-data.ts';
import { answeredBy, requestFor } from '../../model-offers.ts';
import { Attachments } from './attachments.ts';
import { copyAnswer } from './copy-answer.ts';
import { sidebar, sidebarLink } from './sidebar.ts';
import { showThrottle } from './throttle-dialog.ts';
import { mountEditor, type Editor } from './editor.ts';
import { highlighter } from '../../page/highlighter.ts';
import { translated } from '../../page/html.ts';
import { addressOf, mountModes, noteTools } from './modes.ts';
import { fetchStored, Network, post } from './network.ts';
import { Picker } from './picker.ts';
import type { Role, Skin } from './skin.ts';
import { Thread, type ShownTurn } from './thread.ts';

const DRAFT_KEY = 'oai/apps/conversationDrafts';

const slotNamed = (name: string): HTMLElement => document.querySelector(`[data-sim="${name}"]`)!;
const after = (ms: number, act: () => void): unknown => (ms > 0 ? setTimeout(act, ms) : act());

/** The chat page's behaviour, whichever skin it wears. */
export class App {
  private readonly conditions: PageData['conditions'];
  private readonly thread: Thread;
  private readonly network: Network;
  private readonly editor: Editor;
  private readonly picker: Picker;
  private readonly attachments: Attachments;
  private role: Role | undefined;
  private canSend = false;
  private isSending = false;
  private draftTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    boot: PageData,
    private readonly skin: Skin,
  ) {
    const conditions = (this.conditions = boot.conditions);
    document.body.insertAdjacentHTML('beforeend', sidebar(boot) + skin.main);
    this.thread = new Thread(slotNamed('thread'), skin, conditions, () => this.drawPrimary());
    highlighter.delay(conditions.highlighterMs, () => this.thread.redraw());
    this.network = new Network(conditions.wire, showThrottle);
    this.editor = mountEditor(slotNamed('editor'), {
      attributes: skin.editorAttributes,
      limit: conditions.editorLimit,
      onChange: () => this.edited(),
      onEnter: () => this.submit(),
      onLongPaste: () =>
        slotNamed('form').insertAdjacentHTML(
          'afterbegin',
          '<button type="button" aria-label="Remove Pasted text">Pasted text</button>',
        ),
    });
    this.picker = new Picker(slotNamed('primary'), conditions);
    this.attachments = new Attachments(slotNamed('form'), conditions);
    this.listen();
    mountModes(slotNamed('form'), this.editor, conditions, !boot.conversation);
    this.drawPrimary();
    showThrottle(conditions.throttled);
    const { conversation } = boot;
    if (conversation && conditions.fetchesStored) void fetchStored(conversation.id).then(() => this.show(conversation));
    else if (conversation) this.show(conversation);

    // Drafts are the account's: one that was left in any tab turns up in the next.
    const draft = conditions.draft || localStorage.getItem(DRAFT_KEY);
    if (draft) after(conditions.draftRestoreMs, () => this.editor.prepend(draft));
    void fetch('/backend-api/me');
  }

  private listen(): void {
    slotNamed('form').addEventListener('submit', (event) => {
      event.preventDefault();
      this.submit();
    });
    slotNamed('primary').addEventListener(
      'pointerdown',
      () => this.conditions.sendOn === 'pointerdown' && this.submit(),
    );
    slotNamed('primary').addEventListener(
      'click',
      () => this.role === 'stop' && void post('stop_conversation', { conversation_id: this.thread.conversationId }),
    );
    slotNamed('thread').addEventListener('click', ({ target }) => {
      const pressed = (target as Element).closest<HTMLElement>('button');
      const turn = pressed && this.thread.turnAround(pressed);
      if (!turn) return;
      if (pressed.dataset.sim === 'copy') copyAnswer(turn, this.conditions.copy);
      if (pressed.dataset.sim === 'copy-prompt') void navigator.clipboard.writeText(turn.prompt);
      if (pressed.dataset.sim === 'retry') void this.send(turn.prompt);
    });
  }

  private show({ id, turns, isFull }: NonNullable<PageData['conversation']>): void {
    const { thread, conditions } = this;
    thread.conversationId = id;
    thread.turns.push(...turns);
    const newest = thread.turns.at(-1);
    if (isFull && conditions.skin === 'classic')
      slotNamed('thread').insertAdjacentHTML('afterend', this.skin.notice(FULL_NOTICE));
    if (!newest) return;
    newest.isLate = true;
    after(conditions.newestTurnMs, () => ((newest.isLate = false), thread.redraw()));
    thread.redraw();
    if (replyOf(newest).ending) return;
    newest.updates = [];
    void this.follow(newest, post('f/conversation/resume', { conversation_id: id }), true);
  }

  private edited(): void {
    const text = this.editor.text();
    if (text.trim()) this.attachments.swapAt('typed');
    if (!text.trim()) this.canSend = false;
    else
      after(
        this.conditions.sendButtonMs,
        () => ((this.canSend = this.editor.text().trim() !== ''), this.drawPrimary()),
      );
    this.drawPrimary();
    clearTimeout(this.draftTimer);
    if (!text) return localStorage.removeItem(DRAFT_KEY);
    this.draftTimer = setTimeout(() => {
      localStorage.setItem(DRAFT_KEY, text.slice(-10_000));
      void post('f/conversation/prepare', { partial_query: { id: crypto.randomUUID(), content: { parts: [text] } } });
    }, 30);
  }

  private drawPrimary(): void {
    const role = this.thread.showsStop ? 'stop' : this.canSend ? 'send' : 'voice';
    if (role === this.role) return;
    this.role = role;
    const slot = slotNamed('primary');
    for (const name of slot.getAttributeNames()) if (name !== 'data-sim') slot.removeAttribute(name);
    for (const [name, value] of Object.entries(this.skin.primary[role])) slot.setAttribute(name, translated(value));
  }

  private submit(): void {
    const { swallow, escapesMarkdown, sendDelayMs } = this.conditions;
    if (this.role !== 'send' || this.isSending || swallow === 'all' || (swallow === 'hidden' && document.hidden))
      return;
    const text = this.editor.text();
    this.isSending = true;
    after(sendDelayMs, () => {
      this.isSending = false;
      noteTools(this.editor);
      this.editor.clear();
      void this.send(escapesMarkdown ? text.replaceAll(/[\\*_#`]/g, '\\$&') : text);
    });
  }

  private async send(text: string): Promise<void> {
    const { thread, conditions } = this;
    const trimmings = { ...requestFor(conditions, this.picker.selected), cards: this.attachments.take() };
    const model = answeredBy(conditions, trimmings.model);
    const turn: ShownTurn = { id: crypto.randomUUID(), prompt: text, updates: [], isLate: true, model };
    after(conditions.fileCardsMs, () => ((turn.cards = trimmings.cards), thread.redraw()));
    const place = { conversationId: thread.conversationId, afterId: thread.turns.at(-1)?.id };
    thread.turns.push(turn);
    after(conditions.turnDelayMs, () => ((turn.isLate = false), thread.redraw()));
    if (!thread.conversationId)
      history.pushState(
        null,
        '',
        `/c/${conditions.skin === 'shell' ? 'local-chatgpt%3A' : 'WEB:'}${crypto.randomUUID()}`,
      );
    await this.follow(turn, this.network.send(turn.id, text, place, trimmings), false);
  }

  private async follow(turn: ShownTurn, request: Promise<Response>, isResumed: boolean): Promise<void> {
    try {
      const response = await request;
      if (!response.ok)
        turn.updates.push({ kind: 'error', text: ((await response.json()) as { detail: string }).detail });
      else {
        await this.network.read(response, {
          conversation: (id) => this.settleAddress(id, turn),
          update: (update) => {
            while (update.kind === 'hang' && !isResumed);
            turn.updates.push(update);
            this.thread.redraw();
          },
        });
      }
    } finally {
      turn.isInterrupted = !replyOf(turn).ending;
      this.thread.redraw();
    }
  }

  private settleAddress(id: string, { prompt }: ShownTurn): void {
    if (this.thread.conversationId) return;
    this.thread.conversationId = id;
    const { provisionalMs } = this.conditions;
    if (provisionalMs === null) return;
    after(provisionalMs, () => {
      history.replaceState(null, '', addressOf(id));
      document
        .querySelector('nav')
        ?.firstElementChild?.insertAdjacentHTML('afterend', sidebarLink({ id, title: prompt.slice(0, 24) }));
    });
  }
}

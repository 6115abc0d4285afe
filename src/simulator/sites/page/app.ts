import { highlighter } from '../../page/highlighter.ts';
import { DECOYS, escape, withTurnMarkup, translated } from '../../page/html.ts';
import type { SitePageData, SiteSkin } from '../skin.ts';
import { pageTurn } from '../wires/page-turns.ts';
import type { PageTurn } from '../wires/wire.ts';
import type { Connection } from './connection.ts';
import { Controls } from './controls.ts';
import { actionAt, draw, slotNamed } from './draw.ts';
import type { Editor, MountEditor } from './editor.ts';
import { copy, download } from './copy-and-download.ts';
import { Rows } from './rows.ts';

const DRAFT_KEY = 'draft';

/** The chat page's behaviour, whichever site it is. */
export class App {
  private readonly editor: Editor;
  private readonly controls: Controls;
  private readonly rows: Rows;
  private readonly turns: PageTurn[];
  private isScheduled = false;

  constructor(
    private readonly boot: SitePageData,
    private readonly skin: SiteSkin,
    private readonly connection: Connection,
    mountEditor: MountEditor,
  ) {
    const { conditions, recent, chosen } = boot;
    this.turns = connection.turns;
    draw(document.body, (conditions.access === 'guest' ? skin.guest : '') + (conditions.appMarkup ?? skin.main));
    draw(slotNamed('recent'), recent.map(({ id, title }) => skin.recentLink(skin.pathOf(id), escape(title))).join(''));
    draw(slotNamed('notice'), conditions.throttled ? skin.limit : '');
    this.rows = new Rows(slotNamed('thread'), !!skin.isVirtual);
    slotNamed('primary').insertAdjacentHTML('beforebegin', DECOYS);
    highlighter.delay(conditions.highlighterMs, () => this.redraw());
    this.controls = new Controls(skin, chosen, conditions.swapsFile);
    this.editor = mountEditor(slotNamed('editor'), () => this.edited());
    for (const [name, value] of Object.entries(skin.editor.attributes))
      this.editor.element.setAttribute(name, translated(value));
    connection.listener = {
      chosen: () => this.controls.view,
      accepted: () => this.reach('reply'),
      changed: () => this.redraw(),
      throttled: () => draw(slotNamed('notice'), skin.limit),
    };
    this.listen();
    this.drawPrimary();
    this.redraw();

    const draft = conditions.draft || localStorage.getItem(DRAFT_KEY);
    if (draft) this.editor.set(draft);
    const newest = this.turns.at(-1);
    if (newest && !newest.reply.ending) void connection.finish(newest);
  }

  private get role(): 'idle' | 'send' | 'stop' {
    const reply = this.turns.at(-1)?.reply;
    return reply && !reply.ending && !reply.posing ? 'stop' : this.editor.text().trim() ? 'send' : 'idle';
  }

  private listen(): void {
    const { skin, controls } = this;
    document.addEventListener('submit', (event) => event.preventDefault());
    document.addEventListener('click', ({ target }) => {
      const [element, action] = actionAt(target);
      if (action === 'send') void this.send();
      if (action === 'stop') this.connection.stop();
      if (action === 'download') void download(`/sim/export?id=${this.connection.conversationId}`);
      if (action !== 'copy') return;
      const buttons = [...document.querySelectorAll('[data-sim="copy"]')];
      const { text } = this.turns
        .filter(({ reply }) => reply.ending)
        .at(buttons.indexOf(element!) - buttons.length)!.reply;
      if (this.boot.conditions.copy !== 'broken') copy(skin.copied?.(text) ?? text, !!skin.copiesByCommand);
    });
    document.addEventListener(
      'keydown',
      ({ key }) => key === 'Escape' && skin.escape === 'stops' && this.connection.stop(),
    );
    const takeAsFiles = (event: ClipboardEvent): void => {
      const text = event.clipboardData!.getData('text/plain');
      const isLong = text.length > (skin.editor.longestPaste ?? Infinity);
      const files = isLong ? [new File([text], 'pasted.txt')] : [...event.clipboardData!.files];
      for (const file of files) void controls.attach(file);
      if (files.length === 0) return;
      event.preventDefault();
      event.stopPropagation();
    };
    slotNamed('editor').addEventListener('paste', takeAsFiles, true);
  }

  private edited(): void {
    this.controls.swapAt('typed');
    if (this.editor.text()) this.connection.typing();
    if (this.skin.editor.keepsDraft) localStorage.setItem(DRAFT_KEY, this.editor.text().slice(0, 200));
    this.drawPrimary();
  }

  private drawPrimary(): void {
    const hasTurns = this.turns.length > 0;
    if (hasTurns) document.querySelector('[data-sim="workspace"]')?.append(...slotNamed('start').childNodes);
    draw(slotNamed('primary'), this.skin.primary(this.role, hasTurns));
  }

  /** Draws the turns in an animation frame, so that a hidden tab really stalls. */
  private redraw(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    requestAnimationFrame(() => {
      this.isScheduled = false;
      const rows = this.turns.flatMap((turn, index) => {
        const { id, prompt, cards, reply } = turn;
        const [isOver, isNewest] = [reply.ending !== null || reply.posing, index === this.turns.length - 1];
        return this.skin.turn({ index, id, prompt, cards, reply, isOver, isNewest });
      });
      this.rows.show(rows.map((row) => withTurnMarkup(row, this.boot.conditions.turnMarkup)));
      this.drawPrimary();
    });
  }

  private reach(moment: SiteSkin['addressAt']): void {
    if (moment === this.skin.addressAt && this.boot.conditions.provisionalMs !== null)
      history.replaceState(null, '', this.skin.pathOf(this.connection.conversationId));
  }

  /** Sends the editor's text. It is shown before the site has taken it, and withdrawn if the site does not. */
  private async send(): Promise<void> {
    const { skin, editor, controls, turns } = this;
    const { swallow, dropsFile, echoesPrompt, hidesPrompt } = this.boot.conditions;
    if (this.role !== 'send' || swallow === 'all') return;
    const [text, from] = [editor.text(), location.href];
    const turn = pageTurn(crypto.randomUUID(), text, controls.takeFiles().slice(0, dropsFile ? -1 : undefined));
    turns.push(turn);
    editor.set('');
    if (turns.length === 1 && skin.provisionalPath) history.replaceState(null, '', skin.provisionalPath(turn.id));
    this.reach('click');
    this.redraw();
    if (echoesPrompt) void fetch('/sim/title', { method: 'POST', body: text });
    if (await this.connection.send(turn)) return this.reach('end');
    turns.pop();
    if (hidesPrompt) editor.set(text);
    history.replaceState(null, '', from);
    if (turn.reply.failure?.isLimit) draw(slotNamed('notice'), skin.limit);
    this.redraw();
  }
}

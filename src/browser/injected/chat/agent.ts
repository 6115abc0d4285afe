import { focused } from '../tools/flat-tree.ts';
import { click, textOf } from './any-element.ts';
import { checkup } from './selector-report.ts';
import { clear, contentOf, draftOf, fittedTo, holdsExactly, type } from './composer.ts';
import { exposedPoint, inherited, scrollToEnd, shown } from './dom.ts';
import { pageText, plainHtml } from './extract.ts';
import { showsMessages, textBlocks } from './fallback/message.ts';
import { Files } from './files.ts';
import { Latch } from './latch.ts';
import { MenuWalk } from './menu-search.ts';
import { lookAtModes, lookAtProducts, modeControls } from './modes.ts';
import { Parts, type Part } from './parts.ts';
import { Picker } from './picker.ts';
import { savedPage, showSavedPage } from './saved-page.ts';
import { findNotice, limitOn, noticeAsAnswer } from './notices.ts';
import { all, contains, shadowRoots, textIn } from './tree.ts';
import type { Turn } from './turn.ts';
import type {
  Arming,
  Brief,
  Expected,
  FileCard,
  PageSnapshot,
  PickerStep,
  Point,
  AnswerReading,
  TurnLook,
} from './types.ts';

const COPY_MARK = 'data-surf-copy';
const MAX_HOLDING_CHARS = 600;

/** Our eyes and hands in one document. It knows no site, only the selectors that it is briefed with. */
export function createAgent(notify: () => void) {
  let brief: Brief;
  let watched = false;
  let typed = '';
  let lastDueAt = -Infinity;
  let touched = document.readyState !== 'loading';

  const parts = new Parts(() => brief);
  const layout = () => parts.layout;
  const part = (name: Part): HTMLElement | undefined => parts.find(name);
  const turn = (): Turn | undefined => parts.turn();
  const draft = (): string => {
    const composer = part('composer');
    return composer ? draftOf(composer, brief.page.modes.chip) : '';
  };
  const holdsPrompt = (): boolean => {
    const composer = part('composer');
    return !!composer && holdsExactly(composer, typed, brief.page.modes.chip);
  };

  const picker = (): Picker => new Picker(brief.page.picker);
  const files = new Files(
    () => brief.page.files,
    () => part('composer'),
  );
  const departure = ({ pickerLabel, files: attached }: Expected): 'model_differs' | 'files_differ' | null => {
    if (pickerLabel !== null && picker().label !== pickerLabel) return 'model_differs';
    return attached.length === 0 || files.holdsExactly(attached) ? null : 'files_differ';
  };

  const latch = new Latch((event) => {
    // From outside a shadow root, `event.target` is only its host.
    const target = event.composedPath().find((one) => one instanceof Element);
    const isIn = (name: Part): boolean => {
      const element = parts.likely(name);
      return !!element && contains(element, target);
    };
    if (event instanceof KeyboardEvent) {
      const presses = (event.key === 'Enter' || event.key === ' ') && isIn('send');
      return presses || (event.key === 'Enter' && !event.shiftKey && isIn('composer'));
    }
    return event.type === 'submit' ? !!target && contains(target, parts.likely('composer')) : isIn('send');
  });

  // One notice for each look, however much changes: the pace is the worker's.
  const changed = (): void => {
    if (watched) notify();
    watched = false;
  };
  const observer = new MutationObserver(changed);
  const observe = (root: Node): void =>
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  observe(document);
  for (const type of ['pointerdown', 'keydown'])
    addEventListener(type, ({ isTrusted }) => (touched ||= isTrusted && !typed), true);

  function lookAtTurn(found: Turn): TurnLook {
    const { userId, holdingText } = layout();
    const { text } = found;
    const looksFinished = !!found.finishSign;
    // The model may say anything that the site might, but only the model ends in the sentinel.
    const unclosed = text.includes(brief.nonce) ? '' : text;
    const isHolding = unclosed.length < MAX_HOLDING_CHARS && new RegExp(holdingText, 'i').test(unclosed);
    const generating = isHolding || (found.isLast && !!part('stop')) || found.isBusy;
    return {
      ...lookAtProducts(brief.page.modes, found),
      index: found.index,
      isLast: found.isLast,
      messageId: inherited(found.message, userId),
      answer: found.lookAtAnswer(),
      generating,
      hasActions: looksFinished,
      isLocked: found.isLast && (found.hasDisabledActions || parts.isLocked),
      notice:
        findNotice(brief.page, ['turn'], (selector) => found.within(selector)) ??
        (looksFinished && !generating ? noticeAsAnswer(brief.page, unclosed) : null),
    };
  }

  function look(): PageSnapshot {
    watched = true;
    shadowRoots().forEach(observe);
    const [current, composer, found] = [layout(), part('composer'), turn()];
    return {
      ...lookAtModes(brief.page.modes),
      url: location.href,
      layout: shown(current.marker).length > 0 ? current.name : null,
      fallback: [...parts.byFallback(typed ? ['composer', 'send'] : ['composer']), ...(found?.fallback ?? [])],
      hasComposer: !!composer,
      hasOurDraft: contentOf(composer).includes(brief.nonce),
      hasMessages: shown(current.userText).length > 0 || !!found || showsMessages(),
      hasStop: !!part('stop'),
      isHidden: document.hidden,
      language: document.documentElement?.lang ?? '',
      pickerLabel: picker().label,
      notice: findNotice(brief.page, composer ? ['page'] : ['page', 'bare']),
      turn: found ? lookAtTurn(found) : null,
      latch: latch.look,
      abandonedMs: touched || !document.hidden ? 0 : performance.now(),
    };
  }

  return {
    brief: (given: Brief): void => void (brief = given),
    guard: (forMs: number): void => latch.guard(forMs),
    look,
    ...modeControls(() => brief.page.modes),

    /** In one evaluation, so that no click can come between the two. */
    revokeAndLook(): PageSnapshot {
      latch.revoke();
      return look();
    },

    release(): void {
      latch.release();
      files.forget();
      typed = '';
    },

    draft,

    /** Clears the composer only if it holds `saved`, which is safe by now. Otherwise it returns what it does hold. */
    clearComposer(saved: string): string | null {
      const [composer, found] = [part('composer'), draft()];
      if (found && found !== saved) return found;
      if (composer && (found || contentOf(composer))) clear(composer);
      typed = '';
      return null;
    },

    /** Clears the composer if we typed in it or it holds our prompt, and otherwise leaves it. Returns what it cleared. */
    withdrawDraft(): string {
      files.withdraw();
      const [composer, found] = [part('composer'), draft()];
      if (!composer || !contentOf(composer) || !(typed || contentOf(composer).includes(brief.nonce))) return '';
      clear(composer);
      return found;
    },

    pick: (reactMs: number, step: PickerStep, args: unknown[]) =>
      new MenuWalk(brief.page.picker, reactMs).take(step, args),

    addFilePiece: files.addPiece.bind(files),
    attachFile: files.attach.bind(files),
    lookAtFiles: () => ((watched = true), files.look()),
    lookAtCards(): FileCard[] | null {
      watched = true;
      const found = turn();
      return found ? files.cardsBeside(found.message, layout().answer) : null;
    },

    async type(given: string): Promise<void> {
      const composer = part('composer');
      const text = fittedTo(composer, given);
      if (!typed) parts.noteRest();
      typed += text;
      if (composer) await type(composer, text, layout());
      parts.noteTyping();
    },

    /** Arms the latch if the composer holds exactly what was typed and the send button can be clicked. */
    arm(id: string, forMs: number, expected: Expected = { pickerLabel: null, files: [] }): Arming {
      watched = true;
      if (!typed || !holdsPrompt()) return 'text_differs';
      const departed = departure(expected);
      if (departed) return departed;
      const send = part('send') ?? parts.enterField;
      if (!send || send.matches(':disabled, [aria-disabled="true"]')) return 'no_send_button';
      if (!exposedPoint(send)) return 'covered';
      const place = (): string =>
        JSON.stringify([location.pathname, location.search, location.hash, lookAtModes(brief.page.modes)]);
      const armedAt = place();
      latch.arm({
        id,
        forMs,
        mismatch: () =>
          place() === armedAt ? (holdsPrompt() ? departure(expected) : 'the text changed') : 'the page changed',
      });
      return 'armed';
    },

    /** Where to click now, or `enter` on a site that sends by that key alone. If there is nowhere, the latch is spent. */
    sendPoint(): Point | 'enter' | null {
      if (parts.enterField && latch.look?.status === 'armed') return 'enter';
      const send = part('send');
      const point = (send && exposedPoint(send)) ?? null;
      if (!point) latch.revoke('the send button has gone');
      return latch.look?.status === 'armed' ? (latch.aim = point) : null;
    },

    /** Gives the send control the page's focus, for a key. One that is no button takes none, and is clicked here and now. */
    focusSend(): boolean {
      const field = parts.enterField;
      const send = field ?? part('send');
      if (send && !field && send.tabIndex < 0) click(send);
      else send?.focus();
      if (!send || focused() !== send) latch.revoke('the send button has gone');
      return latch.look?.status === 'armed';
    },

    /** A virtual list draws a new message only where it is looked at. */
    showNewest: (): void => scrollToEnd(shown(layout().userText).at(-1) ?? textBlocks()[0]),
    limitOn: (pickerLabel: string): string | null => limitOn(brief.page, pickerLabel),

    /** Only ever for our own turn. */
    pressStop(): void {
      if (turn()?.isLast) click(part('stop'));
    },

    /** Returns a selector by which a script in the page's own world finds the button. */
    markCopyButton(): string | null {
      for (const old of all(`[${COPY_MARK}]`)) old.removeAttribute(COPY_MARK);
      const found = turn();
      // No site is known to put its citations' addresses in a copy.
      if (found?.isSure && found.blocks.some((block) => block.querySelector(layout().citation))) return null;
      return found?.copyButton?.toggleAttribute(COPY_MARK, true) ? `[${COPY_MARK}]` : null;
    },

    answerText: (): string => turn()?.blocks.map(textOf).join('\n\n') ?? '',

    answerHtml(): string {
      const found = turn();
      return found?.blocks.length ? plainHtml(found.blocks, layout(), found.omitted) : '';
    },

    answerReadings(): AnswerReading[] {
      const found = turn();
      return (found?.blocks.length ? found.readings : []).map(({ blocks, leftOut }) => ({
        html: plainHtml(blocks, layout(), found!.omitted),
        leftOut: leftOut.map((part) => textIn(part)),
      }));
    },

    /** True at most once in `everyMs` in this document, whichever lease asks. */
    isDue(everyMs: number): boolean {
      if (performance.now() - lastDueAt < everyMs) return false;
      lastDueAt = performance.now();
      return true;
    },

    recentLinks: (): string[] => all<HTMLAnchorElement>(brief.page.recentLinks).map(({ href }) => href),
    savedPage: (keepsWords: boolean): string => savedPage(brief.page.private, keepsWords),
    showSavedPage,
    checkup: () => checkup(parts, brief.page, brief.nonce),
    pageText: (): string => pageText(brief.page.private),
  };
}

export type Agent = ReturnType<typeof createAgent>;

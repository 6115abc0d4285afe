import { focusedElement } from '../dom/flat-tree.ts';
import type { Point } from '../dom/hit-test.ts';
import { innerTextOf } from '../dom/text.ts';
import { Attachments } from './attachments.ts';
import { ChatPage, type ControlName } from './chat-page.ts';
import { clear, composerContent, draftOf, fitToComposer, holdsExactly, type } from './composer.ts';
import { showsMessages, textBlocks } from './fallback/user-message.ts';
import { click, scrollToEnd, uncoveredCenter } from './input.ts';
import { Latch } from './latch.ts';
import { modeControls, snapshotModes, snapshotProducts } from './modes.ts';
import { findNotice, isHoldingText, limitOn, noticeAsAnswer } from './notices.ts';
import { PickerDriver } from './picker-driver.ts';
import { Picker } from './picker.ts';
import { all, contains, inheritedAttribute, shadows, shown, textIn } from './query.ts';
import { plainHtml } from './rebuild/plain-html.ts';
import { Rest } from './rest.ts';
import { pageText, pageWithOnly, savedPage, showSavedPage } from './saved-page.ts';
import { reportSelectors } from './selector-report.ts';
import type { Turn } from './turn.ts';
import type {
  AnswerCandidate,
  ArmResult,
  ChatConfig,
  FileCard,
  LatchState,
  PageSnapshot,
  PickerStep,
  RestState,
  SendConditions,
  TurnSnapshot,
} from './types.ts';

const COPY_MARK = 'data-surf-copy';

/** The functions that the engine calls in a chat page. They know a site only by the selectors in `config`. */
export function createChatApi(notify: () => void, earlierLatch: LatchState | null) {
  let config: ChatConfig;
  let watched = false;
  let typed = '';
  let lastDueAt = -Infinity;
  let touched = document.readyState !== 'loading';

  const chatPage = new ChatPage(() => config);
  const rest = new Rest();
  const layout = () => chatPage.layout;
  const control = (name: ControlName): HTMLElement | undefined => chatPage.find(name);
  const turn = (): Turn | undefined => chatPage.turn();
  const draft = (): string => {
    const composer = control('composer');
    return composer ? draftOf(composer, config.page.modes.chip) : '';
  };
  const holdsPrompt = (): boolean => {
    const composer = control('composer');
    return !!composer && holdsExactly(composer, typed, config.page.modes.chip);
  };

  const picker = (): Picker => new Picker(config.page.picker);
  const files = new Attachments(
    () => config.page.files,
    () => control('composer'),
  );
  const unmetCondition = (expected: SendConditions): 'model_differs' | 'files_differ' | null => {
    if (expected.pickerLabel !== null && picker().label !== expected.pickerLabel) return 'model_differs';
    return expected.files.length === 0 || files.holdsExactly(expected.files) ? null : 'files_differ';
  };

  const latch = new Latch((event) => {
    // From outside a shadow root, `event.target` is only its host.
    const target = event.composedPath().find((one) => one instanceof Element);
    const isIn = (name: ControlName): boolean => {
      const element = chatPage.likely(name);
      return !!element && contains(element, target);
    };
    if (event instanceof KeyboardEvent) {
      const presses = (event.key === 'Enter' || event.key === ' ') && isIn('send');
      return presses || (event.key === 'Enter' && !event.shiftKey && isIn('composer'));
    }
    return event.type === 'submit' ? !!target && contains(target, chatPage.likely('composer')) : isIn('send');
  });

  latch.adopt(earlierLatch);

  // Notify at most once per snapshot, however much changes, so that the worker sets the pace.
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

  function snapshotTurn(found: Turn): TurnSnapshot {
    const { userId, holdingText } = layout();
    const { text } = found;
    const looksFinished = !!found.finishedMarker;
    // The model may say anything that the site might, but only the model's text has the sentinel.
    const unclosed = text.includes(config.nonce) ? '' : text;
    const isHolding = isHoldingText(holdingText, unclosed);
    const generating = isHolding || (found.isLast && !!control('stop')) || found.isBusy;
    return {
      ...snapshotProducts(config.page.modes, found),
      index: found.index,
      isLast: found.isLast,
      messageId: inheritedAttribute(found.message, userId),
      answer: found.snapshotAnswer(),
      generating,
      hasActions: looksFinished,
      isLocked: found.isLast && (found.hasDisabledActions || chatPage.isLocked),
      notice:
        findNotice(config.page, ['turn'], (selector) => found.within(selector)) ??
        (looksFinished && !generating ? noticeAsAnswer(config.page, unclosed) : null),
    };
  }

  function look(): PageSnapshot {
    watched = true;
    shadows().roots.forEach(observe);
    const [current, composer, found] = [layout(), control('composer'), turn()];
    return {
      ...snapshotModes(config.page.modes),
      url: location.href,
      httpStatus:
        (performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined)?.responseStatus ?? 0,
      layout: shown(current.marker).length > 0 ? current.name : null,
      fallback: [...chatPage.byFallback(typed ? ['composer', 'send'] : ['composer']), ...(found?.fallback ?? [])],
      hasComposer: !!composer,
      hasOurDraft: composerContent(composer).includes(config.nonce),
      hasMessages: shown(current.userText).length > 0 || !!found || showsMessages(),
      hasStop: !!control('stop'),
      isHidden: document.hidden,
      language: document.documentElement?.lang ?? '',
      pickerLabel: picker().label,
      notice: findNotice(config.page, composer ? ['page'] : ['page', 'bare']),
      turn: found ? snapshotTurn(found) : null,
      latch: latch.snapshot,
      abandonedMs: touched || !document.hidden ? 0 : performance.now(),
    };
  }

  return {
    /** Sets the site's selectors and the round's nonce, which ends the page's wait for a round. */
    brief(given: ChatConfig): void {
      config = given;
      rest.end();
    },
    rest: (forMs: number): void => rest.begin(forMs),
    restState: (): RestState => rest.state,
    hasRested: (): boolean => rest.hasBegun,

    /** Whether the page's last turn is that of an earlier round, and has finished well. */
    endsWithTurn(nonce: string): boolean {
      watched = true;
      const found = chatPage.turn(nonce);
      const shown = found && snapshotTurn(found);
      return !!shown && shown.isLast && shown.hasActions && !shown.generating && !shown.notice;
    },

    guard: (forMs: number): void => latch.guard(forMs),
    /** Takes a snapshot. */
    look,
    ...modeControls(() => config.page.modes),

    /** Revokes the latch and takes a snapshot in one evaluation, so that no click can come between the two. */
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

    /** Clears the composer unless it holds a draft other than `saved`, which is on disk. Returns any other draft. */
    clearComposer(saved: string): string | null {
      const [composer, found] = [control('composer'), draft()];
      if (found && found !== saved) return found;
      if (composer && (found || composerContent(composer))) clear(composer);
      typed = '';
      return null;
    },

    /** Clears the composer only if we typed in it or it holds our prompt. Returns the text that was cleared. */
    withdrawDraft(): string {
      files.withdraw();
      const [composer, found] = [control('composer'), draft()];
      if (!composer || !composerContent(composer) || !(typed || composerContent(composer).includes(config.nonce)))
        return '';
      clear(composer);
      return found;
    },

    pick: (reactMs: number, step: PickerStep, args: unknown[]) =>
      new PickerDriver(config.page.picker, reactMs).take(step, args),

    addFilePiece: files.addChunk.bind(files),
    attachFile: files.attach.bind(files),
    lookAtFiles: () => ((watched = true), files.snapshot()),
    lookAtCards(): FileCard[] | null {
      watched = true;
      const found = turn();
      return found ? files.cardsBeside(found.message, layout().answer) : null;
    },

    /** Types a piece of the prompt. A page that was reloaded between two pieces must not take the rest for the whole. */
    async type(given: string, isLaterPiece = false, isEnd = true): Promise<void> {
      if (isLaterPiece && !typed) return;
      const composer = control('composer');
      const text = fitToComposer(composer, given);
      if (!typed) chatPage.noteBeforeTyping();
      typed += text;
      if (composer) await type(composer, text, layout(), isEnd);
      chatPage.noteTyping();
    },

    /** Arms the latch if the composer holds exactly what was typed and the send button can be clicked. */
    arm(id: string, forMs: number, expected: SendConditions = { pickerLabel: null, files: [] }): ArmResult {
      watched = true;
      if (!typed || !holdsPrompt()) return 'text_differs';
      const unmet = unmetCondition(expected);
      if (unmet) return unmet;
      const send = control('send') ?? chatPage.enterField;
      if (!send || send.matches(':disabled, [aria-disabled="true"]')) return 'no_send_button';
      if (!uncoveredCenter(send)) return 'covered';
      const pageState = (): string =>
        JSON.stringify([location.pathname, location.search, location.hash, snapshotModes(config.page.modes)]);
      const armedState = pageState();
      const mismatch = (): string | null => {
        if (pageState() !== armedState) return 'the page changed';
        return holdsPrompt() ? unmetCondition(expected) : 'the text changed';
      };
      latch.arm({ id, forMs, mismatch });
      return 'armed';
    },

    /** Where to click Send, or `enter` on a site that sends only by that key. With no target, revokes the latch. */
    sendPoint(): Point | 'enter' | null {
      if (chatPage.enterField && latch.snapshot?.status === 'armed') return 'enter';
      const send = control('send');
      const point = (send && uncoveredCenter(send)) ?? null;
      if (!point) latch.revoke('the send button has gone');
      return latch.snapshot?.status === 'armed' ? (latch.aim = point) : null;
    },

    /** Focuses the send control for a key press. A control that cannot take focus is clicked immediately instead. */
    focusSend(): boolean {
      const field = chatPage.enterField;
      const send = field ?? control('send');
      if (send && !field && send.tabIndex < 0) click(send);
      else send?.focus();
      if (!send || focusedElement() !== send) latch.revoke('the send button has gone');
      return latch.snapshot?.status === 'armed';
    },

    /** Clicks Send by script, on a link that has no input. One that comes late, or for another latch, does nothing. */
    clickSend(latchId: string): void {
      if (latch.isArmedAs(latchId)) click(control('send'));
    },

    /** Scrolls to the end, because a virtualised list renders a new message only when it is in view. */
    showNewest: (): void => scrollToEnd(shown(layout().userText).at(-1) ?? textBlocks()[0]),
    /** Whether the message with this nonce is the conversation's last. Null while it is not shown. */
    isLastMessage: (nonce: string): boolean | null => chatPage.turn(nonce)?.isLast ?? null,
    limitOn: (pickerLabel: string): string | null => limitOn(config.page, pickerLabel),

    /** Presses Stop, but only if our turn is the last one. */
    pressStop(): void {
      if (turn()?.isLast) click(control('stop'));
    },

    /** Marks the turn's copy button, and returns a selector by which a script in the main world can find it. */
    markCopyButton(): string | null {
      for (const old of all(`[${COPY_MARK}]`)) old.removeAttribute(COPY_MARK);
      const found = turn();
      // No site is known to include citation URLs in the copied text.
      if (found?.isSure && found.blocks.some((block) => block.querySelector(layout().citation))) return null;
      return found?.copyButton?.toggleAttribute(COPY_MARK, true) ? `[${COPY_MARK}]` : null;
    },

    answerText: (): string => turn()?.blocks.map(innerTextOf).join('\n\n') ?? '',

    answerHtml(): string {
      const found = turn();
      return found?.blocks.length ? plainHtml(found.blocks, layout(), found.omitted) : '';
    },

    answerReadings(): AnswerCandidate[] {
      const found = turn();
      return (found?.blocks.length ? found.candidates : []).map(({ blocks, leftOut }) => ({
        html: plainHtml(blocks, layout(), found!.omitted),
        leftOut: leftOut.map((box) => textIn(box)),
      }));
    },

    /** A rate limiter: true at most once per `everyMs` in this document, whichever lease asks. */
    isDue(everyMs: number): boolean {
      if (performance.now() - lastDueAt < everyMs) return false;
      lastDueAt = performance.now();
      return true;
    },

    recentLinks: (): string[] => all<HTMLAnchorElement>(config.page.recentLinks).map(({ href }) => href),
    pageWithOnly: (words: string): string => pageWithOnly(config.page.private, words),
    savedPage: (keepsWords: boolean): string => savedPage(config.page.private, keepsWords),
    showSavedPage,
    checkup: () => reportSelectors(chatPage, config.page, config.nonce),
    pageText: (): string => pageText(config.page.private),
  };
}

export type ChatApi = ReturnType<typeof createChatApi>;

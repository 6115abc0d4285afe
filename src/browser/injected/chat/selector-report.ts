import { innerTextOf } from '../dom/text.ts';
import type { ChatPage } from './chat-page.ts';
import { findMessage, sentinelRequestPattern } from './fallback/user-message.ts';
import { shown } from './query.ts';
import type { Turn } from './turn.ts';
import {
  NOTHING,
  type MissingProof,
  type PageMap,
  type SelectorName,
  type SelectorReport,
  type SelectorResult,
} from './types.ts';

const EXCERPT_CHARS = 80;
const IDENTIFYING = /^(data-[\w-]+|aria-label|role|type|contenteditable)$/;

/** Suggests a selector for a site file, from the class and attributes of the element or its nearest ancestor. */
function selectorFor(element: HTMLElement): string {
  const attributes = [...element.attributes].filter(
    ({ name, value }) => IDENTIFYING.test(name) && /^\D{0,30}$/.test(value),
  );
  const marks = [
    ...[...element.classList].slice(0, 1).map((name) => `.${CSS.escape(name)}`),
    ...attributes
      .slice(0, 2)
      .map(({ name, value }) => (value ? `[${name}='${value.replaceAll(/['\\]/g, '\\$&')}']` : `[${name}]`)),
  ];
  const own = element.localName + marks.join('');
  return marks.length > 0 || !element.parentElement ? own : `${selectorFor(element.parentElement)} > ${own}`;
}

/** The nonce of any surf prompt on the page, so that the fallback can be tried on that conversation. */
function nonceOnPage(): string | undefined {
  const request = sentinelRequestPattern().exec(findMessage()?.textContent ?? '')?.[0];
  return request && /:(\w+)\\?>$/.exec(request)?.[1];
}

function missingProofOf(turn: Turn, chatPage: ChatPage): MissingProof[] {
  const hasSentinel = turn.text.includes(turn.nonce) && !!turn.snapshotAnswer()?.tail;
  const found: Record<MissingProof, boolean> = {
    onlyThinking: turn.endsInThinking,
    noSentinel: !hasSentinel && !turn.endsInThinking,
    stillAtWork:
      turn.isBusy || (turn.isLast && (!!chatPage.likely('stop') || chatPage.isLocked || turn.hasDisabledActions)),
    placeholder: turn.isLoading,
    noActionBar: hasSentinel && !turn.finishedMarker && !turn.hasDisabledActions,
    noClearStart: hasSentinel && !turn.isSure,
  };
  return (Object.keys(found) as MissingProof[]).filter((lack) => found[lack]);
}

/** Reports which selectors match: in the turn of `nonce`, else in that of any surf prompt, else anywhere. */
export function reportSelectors(chatPage: ChatPage, page: PageMap, nonce: string): SelectorReport {
  const { layout } = chatPage;
  const other = nonceOnPage();
  const turn = chatPage.turn(nonce) ?? (other ? chatPage.turn(other) : undefined);
  const report = (selector: string, isKnown: boolean, found?: HTMLElement): SelectorResult => ({
    selector: selector === NOTHING ? null : selector,
    matches: isKnown,
    instead: !isKnown && found ? selectorFor(found) : null,
  });
  const anywhere = (selector: string): SelectorResult => report(selector, shown(selector).length > 0);
  const inTurn = (name: SelectorName, found: HTMLElement | undefined): SelectorResult =>
    turn ? report(layout[name], !!found && !turn.fallback.includes(name), found) : anywhere(layout[name]);
  const answer = turn?.text.includes(turn.nonce) || turn?.isSure ? turn : undefined;
  const text = answer?.blocks.map(innerTextOf).join(' ') ?? '';
  return {
    hooks: {
      composer: report(layout.composer, !!chatPage.known('composer'), chatPage.anyComposer),
      send: report(layout.send, !!chatPage.known('send'), chatPage.likely('send') ?? chatPage.enterField),
      userText: inTurn('userText', turn?.message),
      answer: inTurn('answer', answer?.blocks.at(-1)),
      finished: inTurn('finished', turn?.finishedMarker),
      copy: inTurn('copy', turn?.copyButton),
      'picker.trigger': anywhere(page.picker.trigger),
    },
    answer: text ? { start: text.replaceAll(/\s+/g, ' ').slice(0, EXCERPT_CHARS) } : null,
    lacks: turn ? missingProofOf(turn, chatPage) : [],
  };
}

import { textOf } from './any-element.ts';
import { shown } from './dom.ts';
import { findMessage, requestFor } from './fallback/message.ts';
import type { Parts } from './parts.ts';
import type { Turn } from './turn.ts';
import { NOTHING, type Checkup, type Hook, type HookReport, type Lack, type PageMap } from './types.ts';

const EXCERPT_CHARS = 80;
const TELLING = /^(data-[\w-]+|aria-label|role|type|contenteditable)$/;

/** A start for an override: what marks the element, or the nearest around it that has marks. */
function selectorFor(element: HTMLElement): string {
  const attributes = [...element.attributes].filter(
    ({ name, value }) => TELLING.test(name) && /^\D{0,30}$/.test(value),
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

/** The nonce of a prompt of ours that the page shows, by which the fallback can be tried on its conversation. */
function nonceOnPage(): string | undefined {
  const request = requestFor().exec(findMessage(undefined, () => false)?.textContent ?? '')?.[0];
  return request && /:(\w+)\\?>$/.exec(request)?.[1];
}

function lacksOf(turn: Turn, parts: Parts): Lack[] {
  const hasSentinel = turn.text.includes(turn.nonce) && !!turn.lookAtAnswer()?.tail;
  const found: Record<Lack, boolean> = {
    onlyThinking: turn.endsInThinking,
    noSentinel: !hasSentinel && !turn.endsInThinking,
    stillAtWork: turn.isBusy || (turn.isLast && (!!parts.likely('stop') || parts.isLocked || turn.hasDisabledActions)),
    placeholder: turn.isLoading,
    noActionBar: hasSentinel && !turn.finishSign && !turn.hasDisabledActions,
    noClearStart: hasSentinel && !turn.isSure,
  };
  return (Object.keys(found) as Lack[]).filter((lack) => found[lack]);
}

/** How each hook fares on this page: in the turn of `nonce` or, failing that, of any prompt of ours, or anywhere. */
export function checkup(parts: Parts, page: PageMap, nonce: string): Checkup {
  const { layout } = parts;
  const other = nonceOnPage();
  const turn = parts.turn(nonce) ?? (other ? parts.turn(other) : undefined);
  const report = (selector: string, isKnown: boolean, found?: HTMLElement): HookReport => ({
    selector: selector === NOTHING ? null : selector,
    matches: isKnown,
    instead: !isKnown && found ? selectorFor(found) : null,
  });
  const anywhere = (selector: string): HookReport => report(selector, shown(selector).length > 0);
  const inTurn = (hook: Hook, found: HTMLElement | undefined): HookReport =>
    turn ? report(layout[hook], !!found && !turn.fallback.includes(hook), found) : anywhere(layout[hook]);
  const answer = turn?.text.includes(turn.nonce) || turn?.isSure ? turn : undefined;
  const text = answer?.blocks.map(textOf).join(' ') ?? '';
  return {
    hooks: {
      composer: report(layout.composer, !!parts.known('composer'), parts.anyComposer),
      send: report(layout.send, !!parts.known('send'), parts.likely('send') ?? parts.enterField),
      userText: inTurn('userText', turn?.message),
      answer: inTurn('answer', answer?.blocks.at(-1)),
      finished: inTurn('finished', turn?.finishSign),
      copy: inTurn('copy', turn?.copyButton),
      'picker.trigger': anywhere(page.picker.trigger),
    },
    answer: text ? { start: text.replaceAll(/\s+/g, ' ').slice(0, EXCERPT_CHARS) } : null,
    lacks: turn ? lacksOf(turn, parts) : [],
  };
}

import { press, pressKey } from './input.ts';
import { shown } from './query.ts';
import type { Turn } from './turn.ts';
import type { ModeMap, ModeSnapshot, ProductSnapshot } from './types.ts';

const matchesText = (element: Element, pattern: string): boolean =>
  new RegExp(pattern, 'i').test(element.textContent.trim());

function surfaceSwitch({ surfaceButton, workLabel }: ModeMap): { chat?: HTMLElement; work?: HTMLElement } {
  const buttons = shown(surfaceButton);
  const work = buttons.find((button) => matchesText(button, workLabel));
  return { work, chat: work && buttons.findLast((button) => button !== work && button.role === work.role) };
}

export function snapshotModes(map: ModeMap): ModeSnapshot {
  const { work } = surfaceSwitch(map);
  return {
    surface: work ? (work.matches('[aria-checked="true"], [aria-pressed="true"]') ? 'work' : 'chat') : null,
    chips: shown(map.chip).map((chip) =>
      `${chip.getAttribute('data-id') ?? ''} ${chip.ariaLabel ?? chip.textContent}`.trim(),
    ),
  };
}

export function snapshotProducts({ image, widget, fileButton }: ModeMap, turn: Turn): ProductSnapshot {
  const images = turn.within(image) as HTMLImageElement[];
  return {
    images: [...new Set(images.map(({ src, naturalWidth }) => (naturalWidth > 0 ? src : '')))],
    hasWidget: turn.within(widget).length > 0,
    hasFiles: turn.within(fileButton).length > 0,
  };
}

/** The chat API's functions for a site's tools, its Chat/Work switch and a project's sources. */
export function modeControls(map: () => ModeMap) {
  const row = (pattern: string): HTMLElement | undefined =>
    shown(map().menuRow).find((one) => matchesText(one, pattern));
  return {
    pressSurface: (surface: 'chat' | 'work'): boolean => press(surfaceSwitch(map())[surface]),
    pressPlus: (opener?: string): boolean => press(shown(opener ?? map().plus).at(-1)),
    toolRows: (): string[] => shown(map().menuRow).map(({ textContent }) => textContent.trim()),
    pressToolRow: (pattern: string): boolean => press(row(pattern)),
    closeToolMenu: (): void => pressKey(shown(map().menuRow)[0], 'Escape'),
    pressLabelled: (selector: string, pattern: string): boolean =>
      press(shown(selector).find((one) => matchesText(one, pattern))),
  };
}

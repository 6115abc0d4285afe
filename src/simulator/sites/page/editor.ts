/** Its text is what its own model holds, whatever the page shows. */
export interface Editor {
  element: HTMLElement;
  text(): string;
  /** One line, or nothing. */
  set(text: string): void;
}

/** With the real library, since each has its own ways of losing text. */
export type MountEditor = (slot: HTMLElement, onChange: () => void) => Editor;

/** A composer's editor. Its text is what its own state holds, whatever the page shows. */
export interface Editor {
  element: HTMLElement;
  text(): string;
  /** Replaces the text with one line, or with nothing. */
  set(text: string): void;
}

/** Mounts an editor. Each is the real library, since each has its own ways of losing text. */
export type MountEditor = (slot: HTMLElement, onChange: () => void) => Editor;

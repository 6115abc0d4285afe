declare module 'quill' {
  export default class Quill {
    constructor(container: Element, options: { formats: string[] });
    root: HTMLElement;
    getText(): string;
    setText(text: string): void;
    on(event: 'text-change', listener: () => void): void;
  }
}

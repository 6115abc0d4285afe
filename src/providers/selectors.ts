import { TEXT_FILTER } from '../browser/injected/chat/types.ts';

/** A selector for a control that is known only by its words. `text` is a case-blind regular expression. */
export const saying = (selector: string, text: string): string => `${selector}${TEXT_FILTER}${text})`;

/** A selector for any innermost block of text outside `ignored`, for a notice whose markup is not known. */
export const textOutside = (ignored: string): string =>
  `:is(div, p, h1, h2, h3, button, a, [role="alert"]):not(:is(${ignored}) *, :has(div, p))`;

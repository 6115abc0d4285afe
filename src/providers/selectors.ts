import { TEXT_FILTER } from '../browser/injected/chat/types.ts';

/** For a control that is known only by its words. `text` is a case-blind regular expression. */
export const saying = (selector: string, text: string): string => `${selector}${TEXT_FILTER}${text})`;

/** For a notice whose words are known and whose markup is not: any innermost block of text that is not in `ignored`. */
export const textOutside = (ignored: string): string =>
  `:is(div, p, h1, h2, h3, button, a, [role="alert"]):not(:is(${ignored}) *, :has(div, p))`;

import { noParser } from '../../../src/providers/wire/reader.ts';
import type { EffectContext } from '../effect-context.ts';

const markdownCaveats = {
  copy: "The answer came from the page's copy button; that it matches the model's source exactly is unconfirmed.",
  dom: 'The answer was rebuilt from the rendered page; its Markdown may differ from what the model wrote.',
};

/** Anything but plain paragraphs: one of Markdown's signs, a line that opens a list or is indented, or a single line break. */
const FORMATTED = /[\\`*_#|<>[\]{}~$&]|^(?:[-+=]|\d+[.)]\s|[ \t])|[^\n]\n[^\n]/m;

/** Whether the conversion changed white space: a page draws a line break in the source, or several spaces, as one space. */
function hasLostSpacing(markdown: string, html: string): boolean {
  let from = 0;
  return markdown.split('\n\n').some((paragraph) => (from = html.indexOf(paragraph, from)) < 0);
}

/** The warning for an answer that did not come from the traffic. Plain paragraphs need none: they have only one source. */
export function markdownCaveat(text: string, source: 'copy' | 'dom', html = text): string[] {
  return FORMATTED.test(text) || hasLostSpacing(text, html) ? [markdownCaveats[source]] : [];
}

/** The warning for an answer that the site's own stream should have given, and did not. */
export function driftCaveat({ provider, network, round }: EffectContext): string[] {
  if (provider.wire.parseReply === noParser || !network.hasFailedToRead) return [];
  return [
    `${provider.title}'s stream could not be read to its end, and its format may have changed, so the page decided what the answer is. See: surf doctor --provider ${round.request.provider}`,
  ];
}

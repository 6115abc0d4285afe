import { misuse, SurfError } from '../../../src/base/errors.ts';
import type { readCommands } from '../../../src/contract/page/read.ts';
import { extractPage } from '../../../src/web/extract/page.ts';
import { bestPassages } from '../../../src/web/extract/passages.ts';
import { pdfIn } from '../documents.ts';
import { queryOf, readScopeOf } from '../element.ts';
import type { PageHandler } from '../page-call.ts';
import { truncate } from '../truncate.ts';

/** The attribute that `readShownHtml` gives to a selector's matches. */
const SELECTED = 'data-selected-by-surf';

export const pageMarkdown: PageHandler<(typeof readCommands)['page.markdown']> = async (input, call) => {
  const { format, query: words } = input;
  if (words && format === 'html') throw misuse('page.markdown', '--query goes with Markdown or text.');
  // A selector may match several elements, so the page marks them for the extractor.
  const isSelected = queryOf(input) && input.selector !== undefined;
  const { frame, query: element } = await readScopeOf(call, isSelected ? {} : input);
  const marked = isSelected ? { selector: input.selector! } : null;
  const { url, html } = await call.tab.script(frame, 'readShownHtml', element, input.reveal, marked);
  if (marked && !html.includes(` ${SELECTED}>`))
    throw new SurfError('selector_unmatched', `Nothing on the page matches "${marked.selector}".`);
  const selector = element ? 'body' : marked ? `[${SELECTED}]` : undefined;
  const { title, content } =
    (await pdfIn(call, frame, { reveal: input.reveal, format })) ?? extractPage(html, { url, format, selector });
  const text = words ? bestPassages(content, words) : content;
  if (words && !text)
    throw new SurfError('no_content', `No passage of the page has any of the words "${words}".`, {
      hint: 'Try other words, or leave out --query.',
    });
  return { ...truncate(text, input), url, title };
};

import type { Frame } from 'playwright-core';
import { messageOf, SurfError } from '../../base/errors.ts';
import type { ToolsApi, ToolsGlobal } from '../injected/tools/main.ts';
import { TOOLS_NAME } from '../tools-script.ts';

/** XPath from the root or from `.`, as DevTools copies it. Playwright recognises only `//` and `..` by itself. */
const BARE_XPATH = /^\(*\.?\//;
/** The parts that would have Playwright match in another frame, whose refs are numbered apart. */
const LEAVES_FRAME = /(^|>>)\s*(internal:control|aria-ref)\s*=/;
const PAGE_FAILURE = /context was destroyed|Cannot find context|detached|Target crashed|has been closed/i;

interface ToolCall {
  name: keyof ToolsApi;
  args: unknown[];
  nextRef: number;
}

const badSelector = (selector: string, why: string): SurfError =>
  new SurfError('bad_usage', `${selector} is not a ref or a selector. For words on the page, write text=WORDS.`, {
    hint: why,
  });

/** Calls a tool with Playwright's matches for a selector. Gives its reply, or undefined if the document is a new one. */
export async function callWithMatches(frame: Frame, selector: string, call: ToolCall): Promise<string | undefined> {
  if (LEAVES_FRAME.test(selector)) throw badSelector(selector, 'Choose the frame with: surf frame.switch');
  return frame
    .locator(BARE_XPATH.test(selector) ? `xpath=${selector}` : selector)
    .evaluateAll(
      (matches, { key, given, name, args, nextRef }) =>
        (Reflect.get(globalThis, Symbol.for(key)) as ToolsGlobal | undefined)?.call(
          name,
          JSON.parse(args) as unknown[],
          nextRef,
          { selector: given, matches },
        ),
      { ...call, args: JSON.stringify(call.args), key: TOOLS_NAME, given: selector },
    )
    .catch((error: unknown) => {
      const [cause = ''] = messageOf(error).split('\n');
      throw PAGE_FAILURE.test(cause) ? error : badSelector(selector, cause.replace(/^[\w.]+: (Error: )?/, ''));
    });
}

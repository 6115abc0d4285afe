import { Script } from 'node:vm';
import type { Frame } from 'playwright-core';
import type { z } from 'zod';
import { messageOf, misuse, SurfError } from '../../src/base/errors.ts';
import { perTab, type CommandTab } from '../../src/browser/sessions/command-tab.ts';
import type { script } from '../../src/contract/page/act.ts';
import { isBetweenDocuments } from './run-action.ts';
import { truncate } from './truncate.ts';
import type { PageCall } from './page-call.ts';
import { readTextFile } from './files.ts';

type Declared = typeof script;

/** How many scripts' cut outputs a tab keeps. */
const KEPT_OUTPUTS = 4;

interface CutOutput {
  frame: Frame;
  code: string;
  whole: string;
  /** Each `next_offset` that a caller has been given. */
  offsets: Set<number>;
}

/** The outputs that were cut, the latest first. A script may write, so the rest must not come from a second run. */
const cutOutputsOf = perTab(() => ({ latest: [] as CutOutput[] }));

/** Wraps code as the first that parses: an expression, statements whose last value counts, or a function's body. */
function programOf(code: string): string {
  const readings = [`(async () => (${code.replace(/;\s*$/, '')}\n))()`, `{${code}\n}`, `(async () => {${code}\n})()`];
  let flaw: unknown;
  for (const reading of readings) {
    try {
      // Only parsed here.
      new Script(reading);
      return reading;
    } catch (error) {
      flaw = error;
    }
  }
  throw new SurfError('script_failed', `The script does not parse: ${messageOf(flaw)}.`);
}

function jsonOf(value: unknown): string {
  const plain = (_: string, part: unknown): unknown =>
    typeof part === 'bigint' || part instanceof Error ? String(part) : part;
  try {
    return JSON.stringify(value, plain) ?? 'null';
  } catch {
    throw new SurfError('script_failed', 'The script ran, but its result refers to itself and has no JSON form.');
  }
}

function evaluate(tab: CommandTab, frame: Frame, code: string): Promise<unknown> {
  return tab.unlessDialog(frame.evaluate(programOf(code))).catch((error: unknown) => {
    if (tab.ended.aborted || frame.page().isClosed()) throw error;
    if (isBetweenDocuments(error))
      throw new SurfError('script_failed', 'The page was left before the script ended.', {
        details: { may_have_acted: true },
      });
    const [thrown = ''] = messageOf(error)
      .replace(/^\w+\.evaluate: /, '')
      .split(/\n\s+at /);
    throw new SurfError('script_failed', `The script threw ${thrown.slice(0, 2000)}`);
  });
}

export async function runScript(
  input: z.output<Declared['input']>,
  { tab, tabId, warn }: PageCall,
  frame: Frame,
): Promise<z.output<Declared['output']>> {
  if ((input.code === undefined) === (input.file === undefined)) throw misuse('js', 'Give either the code or --file.');
  const code = input.code ?? (await readTextFile(input.file!));
  const outputs = cutOutputsOf(tab);
  const isThisScript = (one: CutOutput): boolean => one.frame === frame && one.code === code;
  const kept = outputs.latest.find((one) => isThisScript(one) && one.offsets.has(input.offset));
  if (!kept && input.offset > 0) warn('No output was kept for that --offset, so the script was run.');

  const result = kept ? kept.whole : await evaluate(tab, frame, code);
  const whole = typeof result === 'string' ? result : jsonOf(result);
  const { text, ...size } = truncate(whole, input);
  if (!kept) outputs.latest = outputs.latest.filter((one) => !isThisScript(one));
  if (size.next_offset !== null) {
    const cut = kept ?? { frame, code, whole, offsets: new Set<number>() };
    cut.offsets.add(size.next_offset);
    if (!kept) outputs.latest = [cut, ...outputs.latest].slice(0, KEPT_OUTPUTS);
  }
  const isText = typeof result === 'string' || text !== whole;
  return { value: isText ? text : JSON.parse(text), ...size, dialog: tab.dialog, tab_id: tabId };
}

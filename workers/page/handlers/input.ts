import { basename } from 'node:path';
import { lookup } from 'mrmime';
import { readText } from 'tinyclip';
import type { Field } from '../../../src/browser/injected/tools/fields.ts';
import { failureOf, messageOf, SurfError } from '../../../src/base/errors.ts';
import { inMegabytes, MAX_FILE_BYTES } from '../../../src/base/limits.ts';
import type { ActionInput, ActionReport } from '../../../src/contract/page/action.ts';
import type { ElementInput } from '../../../src/contract/page/fields.ts';
import type { inputCommands, FieldValue } from '../../../src/contract/page/input.ts';
import { assertNoSecrets } from '../../../src/base/secrets/check.ts';
import { runAction, type Action, type ActionLog } from '../run-action.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { setChecked } from '../check.ts';
import { handleAt, locate, scopeOf, type Located } from '../element.ts';
import { readBytes } from '../files.ts';
import { chordOf } from '../keys.ts';
import { clickOn, retryBriefly } from '../pointer.ts';

const CHOOSER_MS = 3000;

type FoundField = Field & Located;

const unusable = (message: string): SurfError => new SurfError('element_unusable', message);

async function fieldAt(call: PageCall, { frame, query }: Located): Promise<FoundField> {
  const field = await retryBriefly(call, () => call.tab.script(frame, 'describeField', query));
  return { ...field, frame, query: { ref: field.ref } };
}

async function choose(call: PageCall, list: FoundField, wanted: string[], by?: 'value' | 'label' | 'index') {
  const indexes = await call.tab.script(list.frame, 'optionIndexes', list.query, wanted, by);
  const options = indexes.map((index) => ({ index }));
  await (await handleAt(call, list)).selectOption(options, { force: true });
}

async function setSwitch(call: PageCall, box: FoundField, value: FieldValue, log: ActionLog): Promise<void> {
  const wanted = /^(true|on|yes|1)$/i.test(String(value));
  if (!wanted && !/^(false|off|no|0)$/i.test(String(value))) throw unusable(`${box.what} takes true or false.`);
  await setChecked(call, box, wanted, log);
}

async function setValue(call: PageCall, field: FoundField, value: FieldValue, log: ActionLog): Promise<void> {
  const { kind, what, frame, query } = field;
  if (kind === 'select') return choose(call, field, [value].flat().map(String));
  if (kind === 'check' || kind === 'radio') return setSwitch(call, field, value, log);
  if (kind !== 'text')
    throw unusable(`${what} ${kind === 'file' ? 'takes files, from: surf upload' : 'is not a field.'}`);
  await call.tab.script(frame, 'assertValidValue', query, String(value));
  const handle = await handleAt(call, field);
  await retryBriefly(call, () => call.tab.script(frame, 'focusOn', query, 'all'));
  await handle.fill(String(value), { force: true }).catch((error: unknown) => {
    throw /Malformed value|Cannot type text/.test(messageOf(error))
      ? unusable(`${what} does not take a value of that form.`)
      : error;
  });
}

/** An action on the one field that the flags name. */
async function onField(
  call: PageCall,
  input: ActionInput & ElementInput,
  verb: string,
  act: (field: FoundField, log: ActionLog) => Promise<void>,
): Promise<ActionReport> {
  const located = await locate(call, input);
  const find: Action = async (log) => {
    const field = await fieldAt(call, located);
    log.describe(`${verb} ${field.what}.`);
    await act(field, log);
  };
  return runAction(call, input, find, located);
}

/** A keyboard action, on the element that the flags name or else on the focused one. */
async function atCaret(
  call: PageCall,
  input: ActionInput & ElementInput,
  caret: 'end' | 'all',
  act: (what: string, log: ActionLog, frame: Located['frame']) => Promise<void>,
): Promise<ActionReport> {
  const { frame, query } = await scopeOf(call, input);
  const focus = (): Promise<string> => retryBriefly(call, () => call.tab.script(frame, 'focusOn', query, caret));
  return runAction(call, input, async (log) => act(await focus(), log, frame), { frame });
}

async function filesOf(paths: string[]) {
  const files = [];
  let bytes = 0;
  for (const path of paths) {
    const buffer = await readBytes(path);
    if ((bytes += buffer.length) >= MAX_FILE_BYTES)
      throw new SurfError('bad_usage', `The files must come to less than ${inMegabytes(MAX_FILE_BYTES)}.`);
    files.push({ name: basename(path), mimeType: lookup(path) ?? 'application/octet-stream', buffer });
  }
  return files;
}

async function inputBehind(call: PageCall, field: FoundField) {
  if (field.kind === 'file') return handleAt(call, field);
  const opened = call.page
    .waitForEvent('filechooser', { timeout: CHOOSER_MS, signal: call.signal })
    .catch(() => undefined);
  await clickOn(call, field, () => {});
  const chooser = await opened;
  if (chooser) return chooser.element();
  throw unusable(`${field.what} is no file input. It was clicked, and asked for no files.`);
}

export const inputHandlers: PageHandlers<typeof inputCommands> = {
  type({ text, into, ...input }, call) {
    const { keyboard } = call.page;
    const target = { ...input, selector: input.selector ?? into };
    return atCaret(call, target, input.clear ? 'all' : 'end', async (what, { describe }) => {
      describe(`Typed into ${what}.`);
      if (input.clear) await keyboard.press('Delete');
      if (input.method === 'js') await keyboard.insertText(text);
      for (const character of input.method === 'js' ? '' : text.replaceAll('\r\n', '\n')) {
        call.signal.throwIfAborted();
        await keyboard.type(character);
      }
      call.signal.throwIfAborted();
      if (input.submit) await keyboard.press('Enter');
    });
  },

  async paste(input, call) {
    const text =
      input.text ??
      (await readText().catch((error: unknown) => {
        throw new SurfError('clipboard_unavailable', `The clipboard cannot be read: ${messageOf(error)}.`, {
          cause: error,
          hint: 'Give the text: surf paste ELEMENT -- TEXT',
        });
      }));
    return atCaret(call, input, 'end', (what, { describe }, frame) => {
      describe(`Pasted ${text.length} characters into ${what}.`);
      return call.tab.script(frame, 'paste', text, input.html);
    });
  },

  async key(input, call) {
    const chord = chordOf(input.key);
    const { frame, query } = await scopeOf(call, input);
    const press: Action = async ({ describe }) => {
      if (query) await retryBriefly(call, () => call.tab.script(frame, 'focusOn', query, null));
      describe(`Pressed ${input.key}${input.count > 1 ? `, ${input.count} times` : ''}.`);
      for (let count = 0; count < input.count && !call.signal.aborted; count++) await call.page.keyboard.press(chord);
    };
    return runAction(call, input, press, { frame });
  },

  fill: (input, call) => onField(call, input, 'Filled', (field, log) => setValue(call, field, input.value, log)),

  check: (input, call) => onField(call, input, 'Checked', (box, log) => setChecked(call, box, true, log)),
  uncheck: (input, call) => onField(call, input, 'Unchecked', (box, log) => setChecked(call, box, false, log)),

  clear: (input, call) =>
    onField(call, input, 'Emptied', (field, log) => {
      if (field.kind !== 'text') throw unusable(`${field.what} has no text to clear.`);
      return setValue(call, field, '', log);
    }),

  select: (input, call) => onField(call, input, 'Chose in', (list) => choose(call, list, input.values, input.by)),

  async 'form.fill'(input, call) {
    const targets = await Promise.all(input.data.map((field) => locate(call, field)));
    // A selector may be for a field that an earlier one brings in, but a ref must be good from the start.
    for (const { frame, query } of targets) if ('ref' in query) await call.tab.script(frame, 'refFor', query);
    const fillAll: Action = async (log) => {
      for (const [index, target] of targets.entries()) {
        log.describe(`Filled ${index + 1} of ${targets.length} fields.`);
        try {
          await setValue(call, await fieldAt(call, target), input.data[index]!.value, log);
        } catch (error) {
          const { code, message, hint } = failureOf(error);
          if (code === 'internal' || index === 0) throw error;
          throw new SurfError(code, `Field ${index + 1}: ${message} Those before it have been filled.`, {
            hint: hint.replace(/^Nothing was \w+\. /, ''),
          });
        }
      }
    };
    return runAction(call, input, fillAll, targets[0]);
  },

  async upload(input, call) {
    await assertNoSecrets({ file: input.files, allow_sensitive: input.allow_sensitive });
    const files = await filesOf(input.files);
    return onField(call, input, `Gave ${files.map(({ name }) => name).join(', ')} to`, async (field) => {
      const element = await inputBehind(call, field);
      if (files.length > 1 && (await element.getAttribute('multiple')) === null)
        throw unusable(`${field.what} takes one file.`);
      await element.setInputFiles(files);
    });
  },
};

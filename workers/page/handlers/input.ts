import { basename } from 'node:path';
import { readText } from 'tinyclip';
import type { Field } from '../../../src/browser/injected/tools/fields.ts';
import type { Focused } from '../../../src/browser/injected/tools/typing.ts';
import { failureOf, messageOf, SurfError } from '../../../src/base/errors.ts';
import type { ActionInput, ActionReport } from '../../../src/contract/page/action.ts';
import type { ElementInput } from '../../../src/contract/page/fields.ts';
import type { inputCommands, FieldValue } from '../../../src/contract/page/input.ts';
import { runAction, unlessNavigated, type Action, type ActionLog } from '../run-action.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { setChecked } from '../check.ts';
import { handleAt, locate, scopeOf, type Located } from '../element.ts';
import { pressKey, typeText } from '../keyboard.ts';
import { chordOf } from '../keys.ts';
import { clickOn, retryBriefly } from '../pointer.ts';
import { giveUpload, readUpload } from '../uploads.ts';

const CHOOSER_MS = 3000;

type FoundField = Field & Located;

const unusable = (message: string): SurfError => new SurfError('element_unusable', message);

async function fieldAt(call: PageCall, { frame, query }: Located): Promise<FoundField> {
  const field = await retryBriefly(call, () => call.tab.script(frame, 'describeField', query));
  return { ...field, frame, query: { ref: field.ref } };
}

async function choose(call: PageCall, list: Located, wanted: string[], by?: 'value' | 'label' | 'index') {
  const indexes = await call.tab.script(list.frame, 'optionIndexes', list.query, wanted, by);
  const options = indexes.map((index) => ({ index }));
  await (await handleAt(call, list)).selectOption(options, { force: true });
}

async function setSwitch(call: PageCall, box: FoundField, value: FieldValue, log: ActionLog): Promise<void> {
  const wanted = /^(true|on|yes|1)$/i.test(String(value));
  if (!wanted && !/^(false|off|no|0)$/i.test(String(value))) throw unusable(`${box.what} takes true or false.`);
  await setChecked(call, box, wanted, log);
}

async function setText(call: PageCall, field: Located, text: string): Promise<void> {
  const { frame, query } = field;
  const value = await call.tab.script(frame, 'acceptedValue', query, text);
  const handle = await handleAt(call, field);
  await retryBriefly(call, () => call.tab.script(frame, 'focusOn', query, 'all'));
  await handle.fill(value, { force: true }).catch((error: unknown) => {
    throw /Malformed value|Cannot type text/.test(messageOf(error))
      ? unusable('The field does not take a value of that form.')
      : error;
  });
}

async function setValue(call: PageCall, field: FoundField, value: FieldValue, log: ActionLog): Promise<void> {
  const { kind, what } = field;
  if (kind === 'select') return choose(call, field, [value].flat().map(String));
  if (kind === 'check' || kind === 'radio') return setSwitch(call, field, value, log);
  if (kind !== 'text')
    throw unusable(`${what} ${kind === 'file' ? 'takes files, from: surf upload' : 'is not a field.'}`);
  await setText(call, field, String(value));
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

type Scope = Awaited<ReturnType<typeof scopeOf>>;

/** Focuses the scope's element, or finds the focused one, with `focus`. It follows the focus into frames. */
async function focusIn<Found extends Focused>(
  call: PageCall,
  scope: Scope,
  focus: (scope: Scope) => Promise<Found>,
): Promise<Found & Located> {
  const found = await retryBriefly(call, () => focus(scope));
  const focused = { ...found, frame: scope.frame, query: { ref: found.ref } };
  const inner = found.kind === 'frame' && (await (await handleAt(call, focused)).contentFrame());
  return inner ? focusIn(call, { frame: inner, query: null }, focus) : focused;
}

/** Gives a list or a picker what was typed, as a whole. Its keys would mean something else in each language. */
async function enterWhole(call: PageCall, field: Focused & Located, text: string): Promise<void> {
  if (field.kind === 'picker') return setText(call, field, text);
  const label = await call.tab.script(field.frame, 'typedOption', field.query, text);
  await choose(call, field, [label ?? text], label === null ? undefined : 'label');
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
  async type({ into, ...input }, call) {
    const { tab, page } = call;
    const text = input.text.replaceAll(/\r\n?/g, '\n');
    const scope = await scopeOf(call, { ...input, selector: input.selector ?? into });
    const type: Action = async ({ describe }) => {
      const field = await focusIn(call, scope, ({ frame, query }) =>
        tab.script(frame, 'focusToType', query, input.clear ? 'all' : 'end', text),
      );
      const { frame, kind, what } = field;
      describe(`Typed into ${what}.`);
      const line = text.replace(/\n$/, '');
      if (kind === 'picker' || kind === 'select') {
        if (line || (input.clear && kind === 'picker')) await enterWhole(call, field, line);
        await typeText(call, frame, text.slice(line.length));
      } else {
        if (input.clear) await page.keyboard.press('Delete');
        await (input.method === 'js' ? page.keyboard.insertText(text) : typeText(call, frame, text));
      }
      const overflow = field.mayOverflow && (await unlessNavigated(tab.script(frame, 'overflowNote')));
      if (overflow && input.submit)
        throw new SurfError('element_unusable', `${overflow} Enter was not pressed.`, {
          hint: 'Give a shorter text, with --clear.',
          details: { may_have_acted: true },
        });
      if (overflow) call.warn(overflow);
      call.signal.throwIfAborted();
      if (input.submit) await pressKey(call, frame, 'Enter');
    };
    return runAction(call, input, type, scope);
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
    const scope = await scopeOf(call, input);
    const paste: Action = async ({ describe }) => {
      const field = await focusIn(call, scope, ({ frame, query }) => call.tab.script(frame, 'focusOn', query, 'end'));
      describe(`Pasted ${text.length} characters into ${field.what}.`);
      await call.tab.script(field.frame, 'paste', text, input.html);
    };
    return runAction(call, input, paste, scope);
  },

  async key(input, call) {
    const chord = chordOf(input.key);
    const { frame, query } = await scopeOf(call, input);
    const press: Action = async ({ describe }) => {
      if (query) await retryBriefly(call, () => call.tab.script(frame, 'focusOn', query, null));
      describe(`Pressed ${input.key}${input.count > 1 ? `, ${input.count} times` : ''}.`);
      for (let count = 0; count < input.count && !call.signal.aborted; count++) await pressKey(call, frame, chord);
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
    const upload = await readUpload(input.files, input.allow_sensitive);
    const names = input.files.map((path) => basename(path)).join(', ');
    const given = upload.isFolder ? `the folder ${names} (files: ${upload.files.length})` : names;
    return onField(call, input, `Gave ${given} to`, async (field) =>
      giveUpload(await inputBehind(call, field), field.what, upload, input.ignore_accept),
    );
  },
};

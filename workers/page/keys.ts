import { SurfError } from '../../src/base/errors.ts';

const NAMES = [
  ...'Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown Space CapsLock ContextMenu'.split(' '),
  ...'ArrowUp ArrowDown ArrowLeft ArrowRight'.split(' '),
  ...Array.from({ length: 12 }, (_, index) => `F${index + 1}`),
];
const byLowerCase = (names: string[]): [string, string][] => names.map((name) => [name.toLowerCase(), name]);

const modifiers = new Map([
  ...byLowerCase(['Control', 'Shift', 'Alt', 'Meta', 'ControlOrMeta']),
  ...Object.entries({ ctrl: 'Control', option: 'Alt', cmd: 'ControlOrMeta', command: 'ControlOrMeta' }),
]);
const keys = new Map([
  ...modifiers,
  ...byLowerCase(NAMES),
  ...Object.entries({ return: 'Enter', esc: 'Escape', del: 'Delete', ' ': 'Space' }),
  ...Object.entries({ up: 'ArrowUp', down: 'ArrowDown', left: 'ArrowLeft', right: 'ArrowRight' }),
]);

/** Whether a text is one character that Playwright's US keyboard lacks, and that another keyboard may have. */
export const isForeignKey = (text: string): boolean => /^[^\0-\x9f\p{Cs}]$/u.test(text);

/** A key as Playwright spells it. It is checked whole, so that no modifier is left down by an unknown key. */
export function chordOf(given: string): string {
  if (isForeignKey(given)) return given;
  const held = given.split(/\+(?=.)/s);
  const last = held.pop()!;
  const heldKeys = held.map((name) => modifiers.get(name.toLowerCase()));
  // Playwright applies Shift only to a key that is named by its code.
  const code = /^[a-z]$/.test(last) ? `Key${last.toUpperCase()}` : /^\d$/.test(last) ? `Digit${last}` : last;
  const key = heldKeys.includes('Shift') ? code : last;
  const parts = [
    ...heldKeys,
    keys.get(key.toLowerCase()) ?? (/^([!-~]|Key[A-Z]|Digit\d)$/.test(key) ? key : undefined),
  ];
  if (!parts.includes(undefined)) return parts.join('+');
  throw new SurfError('bad_usage', `${given} is not a key. For text, use: surf type`, {
    hint: `Give one character or one of ${NAMES.slice(0, -11).join(', ')}…, after any of ctrl+, shift+, alt+ and cmd+.`,
  });
}

import jsTokens from 'js-tokens';
import { StepFault, type Json, type Syntax } from './plan.ts';

/** Where a value goes: the text that the author wrote, with each placeholder blanked, and this one's offset in it. */
export interface Slot {
  source: string;
  at: number;
  isWhole: boolean;
}

export function textOf(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

const unitEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
/** Escapes text for any JavaScript or JSON quotes. Even outside quotes, the result can call or set nothing. */
const inString = (text: string): string => text.replaceAll(/[^\w ,.:@-]/g, unitEscape);
const inPattern = (text: string): string => text.replaceAll(/[^A-Za-z_ ]/g, unitEscape);

function tokenAt({ source, at }: Slot): string {
  let end = 0;
  for (const { type, value } of jsTokens(source)) if ((end += value.length) > at) return type;
  return '';
}

function inScript(value: Json | undefined, slot: Slot, syntax: 'js' | 'json'): string {
  const token = tokenAt(slot);
  if (token.endsWith('Comment')) return '';
  if (token === 'RegularExpressionLiteral') return inPattern(textOf(value));
  if (token === 'StringLiteral' || token.includes('Template')) return inString(textOf(value));
  const json = JSON.stringify(value ?? null);
  if (syntax === 'json') return json;
  // As a literal, an object's "__proto__" would be its prototype, and braces could be read as a block.
  if (typeof value === 'object' && value !== null) return `JSON.parse("${inString(json)}")`;
  if (typeof value === 'string') return `"${inString(value)}"`;
  return typeof value === 'number' ? `(${json})` : json;
}

const codeEscape = (character: string): string => `\\${character.codePointAt(0)!.toString(16)} `;
const inSelectorString = (text: string): string => text.replaceAll(/["'\\\p{Cc}]/gu, codeEscape);
const inSelectorName = (text: string): string => text.replaceAll(/[^\w\P{ASCII}-]/gu, codeEscape);
const asFirstInName = (name: string): string => name.replace(/^[\d-]/, codeEscape);
const inForm = (text: string): string => encodeURIComponent(text.toWellFormed());

function inSelector(text: string, { source, at, isWhole }: Slot): string {
  const before = source.slice(0, at);
  if (isWhole || before.startsWith('text=')) return text;
  const isQuoted = /["']/.test(before.replaceAll(/\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/gs, ''));
  if (isQuoted) return inSelectorString(text);
  const name = inSelectorName(text);
  // A name cannot begin with a digit, but what `:nth-child(` takes can.
  return /[\w(-]$/.test(before) ? name : asFirstInName(name);
}

function inUrl(text: string, { source, at }: Slot): string {
  const before = source.slice(0, at);
  const refuse = (why: string): StepFault =>
    new StepFault('bad_value', `${JSON.stringify(text.slice(0, 200))} cannot go into the address: ${why}.`);
  if (at === 0) {
    // Browsers skip these characters when they read a scheme. A host and its port have none.
    const scheme = /^([a-z][a-z\d+.-]*):(?!\d+(?:[/?#]|$))/i.exec(text.replaceAll(/[\p{Cc} ]/gu, ''))?.[1];
    if (!scheme || /^https?$/i.test(scheme) || text === 'about:blank') return text;
    throw refuse('a value may only begin an http or https one, unless its placeholder ends in |raw');
  }
  // These are decoded and then run or rendered, so no encoding keeps a value data.
  if (/^(data|javascript):/i.test(before.replaceAll(/[\p{Cc} ]/gu, '')))
    throw refuse('a data: or javascript: one is code. Use a "js" step, or end the placeholder in |raw');
  const encoded = inForm(text);
  if (/[?#]/.test(before)) return encoded;
  const isInHost = /^([a-z]+:\/\/)?[^/]*$/i.test(before);
  const isLabel = /^\w[\w-]*$/.test(text) && /^_+\./.test(source.slice(at));
  if (isInHost && (isLabel || (/(\/\/|[.:])$/.test(before) && /^[\w.-]+(:\d+)?$/.test(text)))) return text;
  // After a host, a path keeps its slashes, and anything else would make it another host.
  if (isInHost && !before.endsWith('/') && text.startsWith('/')) return text.toWellFormed();
  if (isInHost && text !== '') throw refuse('it would change the host');
  if (/^\.\.?$/.test(text)) throw refuse('it would change the path');
  return encoded;
}

const inPath = (text: string, { at }: Slot): string =>
  at === 0 ? text : text.replaceAll(/[/\\\p{Cc}]|^\.\.?$/gu, '_');

/** What a text may have become in a script or a selector. */
export function escapedFormsOf(text: string): string[] {
  const name = inSelectorName(text);
  return [inString(text), inPattern(text), inSelectorString(text), name, asFirstInName(name)];
}

/** Escapes a value for a field's text, so that it is read there as data and nothing more. */
export function escapeValue(value: Json | undefined, syntax: Syntax, slot: Slot): string {
  const text = textOf(value);
  switch (syntax) {
    case 'js':
      return inScript(value, slot, syntax);
    case 'json':
      return slot.isWhole ? text : inScript(value, slot, syntax);
    case 'selector':
      return inSelector(text, slot);
    case 'url':
      return inUrl(text, slot);
    case 'form':
      return inForm(text);
    case 'path':
      return inPath(text, slot);
    case 'pattern':
      return inPattern(text);
    case 'text':
      return text;
  }
}

import { isElement, isText } from '../../dom/flat-tree.ts';
import { findOne, type Query } from '../find.ts';
import { isSecret, redactor, type Redactor } from '../secrets.ts';

export const VOID = new Set('area base br col embed hr img input link meta source track wbr'.split(' '));
const RAW_TEXT = new Set('script style xmp iframe noembed noframes noscript'.split(' '));
const ADDRESSES = new Set('href src action formaction poster'.split(' '));
const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\u00A0': '&nbsp;' };

const escape = (text: string, unsafe: RegExp): string => text.replaceAll(unsafe, (one) => entities[one]!);
export const escapeText = (text: string): string => escape(text, /[&<>\u00A0]/g);

/** An element's opening tag, with its attributes redacted. */
export function openingTag(element: Element, redact: Redactor, stripScripts: boolean): string {
  function redacted(name: string, value: string): string {
    if (ADDRESSES.has(name)) return value.startsWith('data:') ? value : redact.url(value);
    return name === 'value' || name === 'content' ? redact.value(element, value) : redact.attribute(name, value);
  }

  function attributeOf({ name, value }: Attr): string {
    if (stripScripts && ((name.startsWith('on') && name in element) || /^\s*javascript:/i.test(value))) return '';
    return ` ${name}="${escape(redacted(name, value), /[&<>"\u00A0]/g)}"`;
  }

  return `<${element.localName}${[...element.attributes].map(attributeOf).join('')}>`;
}

/** Serialises redacted HTML. `outerHTML` omits shadow roots, and a clone would run the page's custom elements. */
export function readHtml(query: Query | null, stripScripts: boolean, reveal: boolean): string {
  const [root, redact] = [query ? findOne(query) : document.documentElement, redactor(reveal)];

  const inside = (parent: Node): string => [...parent.childNodes].map(write).join('');

  function write(node: Node): string {
    if (isText(node)) {
      const parent = node.parentElement;
      if (parent?.localName === 'style' && parent instanceof HTMLElement) return node.data;
      const text = parent && isSecret(parent) ? redact.value(parent, node.data) : redact(node.data);
      return parent instanceof HTMLElement && RAW_TEXT.has(parent.localName) ? text : escapeText(text);
    }
    if (node instanceof Comment) return `<!--${redact(node.data)}-->`;
    if (!isElement(node) || (stripScripts && node.localName === 'script')) return '';
    const tag = node.localName;
    const opening = openingTag(node, redact, stripScripts);
    if (VOID.has(tag)) return opening;
    const shadow = node.shadowRoot ? `<template shadowrootmode="open">${inside(node.shadowRoot)}</template>` : '';
    return `${opening}${shadow}${inside(node instanceof HTMLTemplateElement ? node.content : node)}</${tag}>`;
  }

  const doctype = root === document.documentElement && document.doctype;
  return `${doctype ? `${new XMLSerializer().serializeToString(doctype)}\n` : ''}${write(root)}`;
}

import { isElement, isText } from '../flat-tree.ts';
import { isSecret, type Redactor } from '../secrets.ts';

const VOID = new Set('area base br col embed hr img input link meta source track wbr'.split(' '));
const RAW_TEXT = new Set('script style xmp iframe noembed noframes noscript'.split(' '));
const ADDRESSES = new Set('href src action formaction poster'.split(' '));
const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\u00A0': '&nbsp;' };

const escape = (text: string, unsafe: RegExp): string => text.replaceAll(unsafe, (one) => entities[one]!);

/** Written out here because `outerHTML` leaves out shadow roots, and a clone to redact would run the page's constructors. */
export function markupOf(root: Element, stripScripts: boolean, hide: Redactor): string {
  function attributeOf(element: Element, { name, value }: Attr): string {
    if (stripScripts && ((name.startsWith('on') && name in element) || /^\s*javascript:/i.test(value))) return '';
    const shown = ADDRESSES.has(name)
      ? value.startsWith('data:')
        ? value
        : hide.url(value)
      : name === 'value' || name === 'content'
        ? hide.value(element, value)
        : hide.named(name, value);
    return ` ${name}="${escape(shown, /[&<>"\u00A0]/g)}"`;
  }

  const inside = (parent: Node): string => [...parent.childNodes].map(write).join('');

  function write(node: Node): string {
    if (isText(node)) {
      const parent = node.parentElement;
      if (parent?.localName === 'style' && parent instanceof HTMLElement) return node.data;
      const text = parent && isSecret(parent) ? hide.value(parent, node.data) : hide(node.data);
      return parent instanceof HTMLElement && RAW_TEXT.has(parent.localName) ? text : escape(text, /[&<>\u00A0]/g);
    }
    if (node instanceof Comment) return `<!--${hide(node.data)}-->`;
    if (!isElement(node) || (stripScripts && node.localName === 'script')) return '';
    const tag = node.localName;
    const opening = `<${tag}${[...node.attributes].map((attribute) => attributeOf(node, attribute)).join('')}>`;
    if (VOID.has(tag)) return opening;
    const shadow = node.shadowRoot ? `<template shadowrootmode="open">${inside(node.shadowRoot)}</template>` : '';
    return `${opening}${shadow}${inside(node instanceof HTMLTemplateElement ? node.content : node)}</${tag}>`;
  }

  const doctype = root === document.documentElement && document.doctype;
  return `${doctype ? `${new XMLSerializer().serializeToString(doctype)}\n` : ''}${write(root)}`;
}

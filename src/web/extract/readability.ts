import { Readability } from '@mozilla/readability';
import JSDOMParser from '@mozilla/readability/JSDOMParser.js';
import { isUnit } from './prune.ts';
import { lineOf, type Node } from './tree.ts';

/** Readability's time grows with the cube of the depth, so it is shown deeper elements as siblings. */
const SHOWN_DEPTH = 40;
/** A page beyond these is a whole book or has unclosed tags, and is not searched for an article. */
const [MAX_NODES, MAX_DEPTH] = [20_000, 100];

const countOf = (node: Node): number => node.children.reduce((sum, child) => sum + countOf(child), 1);
const depthOf = (node: Node): number => node.children.reduce((most, child) => Math.max(most, depthOf(child) + 1), 0);

/**
 * The units that Mozilla's Readability takes for the article. It rewrites what it reads, and loses the languages of
 * code and more, so it is given a copy of the page's outline and only its choice is used.
 */
export function articleUnits(body: Node, title: string, readsNames: boolean): Set<Node> {
  const kept = new Set<Node>();
  if (body.size === 0 || countOf(body) > MAX_NODES || depthOf(body) > MAX_DEPTH) return kept;
  const document = new JSDOMParser().parse('<html><head></head><body></body></html>');
  document.title = title;
  const originals = new Map<globalThis.Node, Node>();

  function append<Twin extends globalThis.Node>(parent: Element, twin: Twin, original?: Node): Twin {
    parent.appendChild(twin);
    if (original) originals.set(twin, original);
    return twin;
  }

  function copy(node: Node, parent: Element, depth: number): void {
    if (node.tag === '#text') {
      if (node.text) append(parent, document.createTextNode(node.text), node);
      return;
    }
    let twin = parent;
    if (depth < SHOWN_DEPTH || isUnit(node) || node.tag === 'p' || node.tag === 'a') {
      const tag = node.tag === 'table' && isUnit(node) ? 'pre' : node.tag === 'noscript' ? 'div' : node.tag;
      twin = append(parent, document.createElement(tag), isUnit(node) ? node : undefined);
      for (const name of readsNames ? ['class', 'id', 'role', 'rel', 'itemprop'] : [])
        if (node.attributes[name]) twin.setAttribute(name, node.attributes[name]);
      if (node.attributes.href?.startsWith('#')) twin.setAttribute('href', node.attributes.href);
    }
    if (!isUnit(node)) for (const child of node.children) copy(child, twin, depth + 1);
    else if (node.size > 0) append(twin, document.createTextNode(lineOf(node)), node);
  }
  for (const child of body.children) copy(child, document.body, 0);

  function collect(twin: globalThis.Node): void {
    const original = originals.get(twin);
    if (original) kept.add(original);
    for (const child of twin.childNodes ?? []) collect(child);
  }
  // Below a threshold Readability would start again from markup, whose nodes are not those of the copy.
  new Readability(document, { charThreshold: -1, disableJSONLD: true, keepClasses: true, serializer: collect }).parse();
  return kept;
}

import { setOf, type Node } from './tree.ts';

const cache = new WeakMap<Node['attributes'], string>();

/** Classes that say what an element has, is filed under or looks like in some state, and not what it is. */
const isIncidental = (name: string): boolean => /^(?:has|with|no|tag|category)[-_]|[:[]/.test(name);

/** The words of an element's class and the like. An id counts only on a `div`, since others are made from headings. */
function wordsOf({ tag, attributes }: Node): string {
  let words = cache.get(attributes);
  if (words === undefined) {
    const id = tag === 'div' && attributes.class !== 'section' ? attributes.id : '';
    const names = `${attributes.class ?? ''} ${id ?? ''} ${attributes.itemprop ?? ''}`.split(/\s+/);
    const own = names.filter((name) => !isIncidental(name)).join(' ');
    words = ` ${own
      .replaceAll(/([a-z])(?=[A-Z])/g, '$1 ')
      .toLowerCase()
      .replaceAll(/[^a-z]+/g, ' ')} `;
    cache.set(attributes, words);
  }
  return words;
}

/** A test of whether an element is named by one of the words. `a_b` stands for `a-b`, `aB` and `ab`, and their plurals. */
export function namedAs(words: string): (node: Node) => boolean {
  const pattern = new RegExp(` (?:${[...setOf(words)].join('|').replaceAll('_', ' ?')})s? `);
  return (node) => pattern.test(wordsOf(node));
}

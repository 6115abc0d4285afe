import { namedAs } from './names.ts';
import { pruned } from './prune.ts';
import { contains, element, findAll, isHeading, lineOf, proseOf, setOf, type Node } from './tree.ts';

const FRAME_ROLES = setOf('alertdialog banner contentinfo dialog menu menubar navigation search toolbar tooltip');
const isNamedAdvertisement = namedAs('ad advert advertisement advertising news_letter');
const isNamedBanner = namedAs(`bread_crumb consent cookie_banner cookie_bar cookie_notice edit_section gdpr masthead
  share_bar share_button share_link sharing site_footer site_header social_share`);
const isNamedNavigation = namedAs('nav nav_bar nav_footer nav_header navigation');
const isNamedMargin = namedAs('footer header menu side_bar top_bar');
const isNamedContents = namedAs('toc table_of_content');

const isMain = ({ tag, attributes }: Node): boolean => tag === 'main' || attributes.role === 'main';
const isContent = (node: Node): boolean =>
  isMain(node) || node.tag === 'pre' || node.attributes.itemprop === 'articleBody';
const isTitled = (node: Node): boolean => contains(node, (part) => part.tag === 'h1' && proseOf(part) > 0);
const linksIn = (node: Node): Node[] => findAll(node, ({ tag }) => tag === 'a');
const isInPage = ({ attributes }: Node): boolean => attributes.href?.startsWith('#') ?? false;
const isMenu = (node: Node): boolean => node.linkSize > 0.6 * node.size && linksIn(node).length > 2 && !isTitled(node);

function isNamedFrame(node: Node): boolean {
  if (node.tag === 'a') return isInPage(node) && /^(?:skip|jump) (?:to|nav)/i.test(lineOf(node));
  if (isNamedBanner(node)) return true;
  if (isNamedNavigation(node)) return node.linkSize > 0 && proseOf(node) < 200 && !isTitled(node);
  return (
    (isNamedMargin(node) && isMenu(node)) || (isNamedContents(node) && isMenu(node) && linksIn(node).every(isInPage))
  );
}

/** The page's own header, footer and sidebars. Several of one kind at one depth belong to posts or cards instead. */
function marginsOf(level: Node[]): Node[] {
  const inner = level.flatMap(({ children }) => children.filter((child) => child.size > 0));
  const kinds = ['header', 'footer', 'aside'].map((kind) => inner.filter(({ tag }) => tag === kind));
  const margins = kinds.flatMap((nodes) => (nodes.length > 2 ? [] : nodes.filter((node) => !isTitled(node))));
  const wrappers = inner.filter((node) => !isMain(node) && !/^(?:article|aside|footer|header|section)$/.test(node.tag));
  return wrappers.length > 0 ? [...margins, ...marginsOf(wrappers)] : margins;
}

/** A page without what a site puts around every page: menus, banners, advertisements and its footer. */
export function withoutFrame(body: Node): Node {
  const margins = new Set(marginsOf([body]));
  const isMarked = (node: Node) =>
    node.tag === 'nav' || node.tag === 'dialog' || FRAME_ROLES.has(node.attributes.role ?? '') || margins.has(node);
  const isMinor = (node: Node) => proseOf(node) <= proseOf(body) / 2 && !isContent(node) && !contains(node, isContent);
  const framed = pruned(body, (node) => (isMarked(node) || isNamedFrame(node)) && isMinor(node));
  const plain = pruned(framed, (node) => isNamedAdvertisement(node) && isMinor(node));
  // On a page of classifieds, the advertisements are the content.
  if (proseOf(plain) > proseOf(framed) / 3) return plain;
  return framed.size > 0 ? framed : body;
}

/** Drops the lists of links that stand beside the column which has nearly all the text. */
function withoutSideMenus(node: Node): Node {
  const column = node.children.find((child) => child.tag === 'div' && proseOf(child) > 0.8 * proseOf(node));
  if (!column || !contains(column, isHeading)) return node;
  const isSideMenu = (other: Node) => other.tag === 'div' && other.size < column.size && isMenu(other);
  const children = node.children.flatMap((child) =>
    child === column ? withoutSideMenus(child) : isSideMenu(child) ? [] : child,
  );
  return element(node.tag, children, node.attributes);
}

/** The part of a page that is marked as its main one, unless that is nearly empty. */
export function mainRegion(page: Node): Node {
  const region = element('div', findAll(page, isMain));
  return proseOf(region) > proseOf(page) / 5 ? region : withoutSideMenus(page);
}

import { placeholder, PLACEHOLDER } from './placeholders.ts';
import { ICON, textsIn, type Replica } from './replica.ts';

const MAX_PILL_CHARS = 60;

/** An absolute URL for a link, without the `utm_source` that the site adds for itself. */
function cleanUrl(href: string): string {
  const whole = /^\/(?!\/)/.test(href) ? location.origin + href : href;
  return whole.replace(/[?&]utm_source=([^&#]*)(?=#|$)/, (mark, source) => (source === location.hostname ? '' : mark));
}

const urlInData = (pill: Element): string | undefined =>
  [...pill.attributes].find(({ name, value }) => name.startsWith('data-') && /^https?:\/\/\S+$/.test(value))?.value;

const isEmpty = (part: Element): boolean => !part.textContent.trim() && !part.querySelector('img');

function isPill(part: Element): boolean {
  if (part.matches('a')) return isEmpty(part);
  const holdsMore =
    part.closest('a') || part.querySelector(PLACEHOLDER) || part.textContent.trim().length > MAX_PILL_CHARS;
  return !holdsMore && !!urlInData(part);
}

/** A pill's label, without a suffix such as "+2", which counts sources that the pill does not hold. */
const pillLabel = (pill: Element): string =>
  textsIn(pill, (part) => part.matches(`${ICON}, ${PLACEHOLDER}`))
    .join(' ')
    .replace(/\s*\+\s*\d+$/, '');

function normalizeCitation(replica: Replica, pill: Element): void {
  const links = pill.matches('a[href]') ? [pill] : [...pill.querySelectorAll('a[href]')];
  const sources = (links.length > 0 ? links : [pill]).flatMap((link) => {
    const address = cleanUrl(link.getAttribute('href') ?? urlInData(pill) ?? '');
    const host = /^https?:\/\/(?:www\.)?([^/?#]+)/.exec(address)?.[1];
    if (!host) return [];
    const label = pillLabel(links.length > 1 ? link : pill) || (pill.getAttribute('data-site-name') ?? host);
    const standard = replica.element('a', label);
    standard.setAttribute('href', address);
    return [' ', standard];
  });
  const shows = pillLabel(pill) || replica.rectOf(pill).width > 0;
  pill.replaceWith(...(sources.length > 0 || !shows ? sources : [placeholder(replica, 'Source', pillLabel(pill))]));
}

/** Normalises links. A citation pill becomes a link or, if it has no URL, a placeholder with the source's name. */
export function normalizeLinks(replica: Replica, citation: string): void {
  replica.each(citation, (pill) => normalizeCitation(replica, pill));
  // Remove the anchor icon next to a heading.
  replica.each('a[href^="#"]', (link) => isEmpty(link) && link.remove());
  replica.each('a[href], span, button', (part) => isPill(part) && normalizeCitation(replica, part));
  replica.each('a[href]', (link) => link.setAttribute('href', cleanUrl(link.getAttribute('href')!)));
}

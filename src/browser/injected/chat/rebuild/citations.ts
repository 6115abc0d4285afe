import { ICON, textsIn, type Replica } from './replica.ts';
import { trace, TRACE } from './placeholders.ts';

const MAX_PILL_CHARS = 60;

/** A site adds its own name to the links that it shows. */
function lastingAddress(href: string): string {
  const whole = /^\/(?!\/)/.test(href) ? location.origin + href : href;
  return whole.replace(/[?&]utm_source=([^&#]*)(?=#|$)/, (mark, source) => (source === location.hostname ? '' : mark));
}

const addressHeldBy = (pill: Element): string | undefined =>
  [...pill.attributes].find(({ name, value }) => name.startsWith('data-') && /^https?:\/\/\S+$/.test(value))?.value;

const isBare = (part: Element): boolean => !part.textContent.trim() && !part.querySelector('img');

function isPill(part: Element): boolean {
  if (part.matches('a')) return isBare(part);
  const holdsMore = part.closest('a') || part.querySelector(TRACE) || part.textContent.trim().length > MAX_PILL_CHARS;
  return !holdsMore && !!addressHeldBy(part);
}

/** "+2" counts sources that the pill does not hold. */
const labelOf = (pill: Element): string =>
  textsIn(pill, (part) => part.matches(`${ICON}, ${TRACE}`))
    .join(' ')
    .replace(/\s*\+\s*\d+$/, '');

function standardCitation(replica: Replica, pill: Element): void {
  const links = pill.matches('a[href]') ? [pill] : [...pill.querySelectorAll('a[href]')];
  const sources = (links.length > 0 ? links : [pill]).flatMap((link) => {
    const address = lastingAddress(link.getAttribute('href') ?? addressHeldBy(pill) ?? '');
    const host = /^https?:\/\/(?:www\.)?([^/?#]+)/.exec(address)?.[1];
    if (!host) return [];
    const label = labelOf(links.length > 1 ? link : pill) || (pill.getAttribute('data-site-name') ?? host);
    const standard = replica.element('a', label);
    standard.setAttribute('href', address);
    return [' ', standard];
  });
  const shows = labelOf(pill) || replica.boxOf(pill).width > 0;
  pill.replaceWith(...(sources.length > 0 || !shows ? sources : [trace(replica, 'Source', labelOf(pill))]));
}

/** A pill becomes a link or, if it holds no address, a trace with its source's name. */
export function standardLinks(replica: Replica, citation: string | undefined): void {
  replica.each(citation, (pill) => standardCitation(replica, pill));
  // The anchor beside a heading.
  replica.each('a[href^="#"]', (link) => isBare(link) && link.remove());
  replica.each('a[href], span, button', (part) => isPill(part) && standardCitation(replica, part));
  replica.each('a[href]', (link) => link.setAttribute('href', lastingAddress(link.getAttribute('href')!)));
}

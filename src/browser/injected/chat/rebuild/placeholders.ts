import { ICON, PROSE, textsIn, unwrap, type Replica } from './replica.ts';

/** What Markdown cannot hold leaves a trace in its place, such as `[Diagram: Client, Server]`. */
export const TRACE = '[data-trace]';

const BUTTON = 'button, [role="button"]';
const MAX_ICON_PX = 48;
const MAX_DATA_ADDRESS_CHARS = 2000;
const MAX_CONTROL_WORDS = 3;
const EMOJI = /^[\p{Extended_Pictographic}\p{Emoji_Component}]*\p{Extended_Pictographic}\p{Emoji_Component}*$/u;
const EMBEDDED: Record<string, string> = {
  canvas: 'Canvas',
  video: 'Video',
  audio: 'Audio',
  iframe: 'Embedded content',
  embed: 'Embedded content',
  object: 'Embedded content',
};

export function trace(replica: Replica, kind: string, label?: string | null, address?: string): HTMLElement {
  const words = label?.replaceAll('[', '(').replaceAll(']', ')').trim();
  const text = words ? `${kind}: ${words}` : kind;
  const made = replica.element(address ? 'a' : 'span', address ? text : `[${text}]`);
  if (address) made.setAttribute('href', address);
  const spaced = replica.element('span', ' ', made);
  spaced.toggleAttribute('data-trace');
  return spaced;
}

const nameOf = (part: Element): string | null =>
  part.getAttribute('aria-label') || part.getAttribute('title') || part.getAttribute('alt');

const isLarge = ({ width, height }: DOMRect): boolean => Math.max(width, height) > MAX_ICON_PX && width * height > 0;

/** One that means something outside this page. */
function addressOf(replica: Replica, part: Element): string | undefined {
  const { currentSrc } = (replica.drawnAs(part)?.original ?? {}) as { currentSrc?: string };
  const source = part.querySelector('source') ?? part;
  const given = part.getAttribute('src') || currentSrc || source.getAttribute('src') || part.getAttribute('data');
  const address = given && /^https?:/.test(given) ? given : URL.parse(given || 'about:blank', document.baseURI)?.href;
  const isShortImage = address?.startsWith('data:image/') && address.length <= MAX_DATA_ADDRESS_CHARS;
  return address?.startsWith('http') || (isShortImage && part.matches('img')) ? address : undefined;
}

function standardDrawing(replica: Replica, svg: Element): void {
  const labels = [...svg.querySelectorAll('text, foreignObject')].map((label) => textsIn(label).join(' '));
  const name = nameOf(svg) ?? svg.querySelector(':scope > title')?.textContent;
  const { width, height } = replica.boxOf(svg);
  const isPicture = Math.min(width, height) > MAX_ICON_PX && svg.ariaHidden !== 'true';
  if (isPicture || (labels.length > 0 && isLarge(replica.boxOf(svg))))
    svg.replaceWith(trace(replica, 'Diagram', [name, ...labels].filter(Boolean).join(', ')));
  // A tick in a table says something.
  else if (name && svg.ariaHidden !== 'true' && svg.closest(PROSE) && !svg.closest(`a, pre, ${BUTTON}`))
    svg.replaceWith(trace(replica, 'Icon', name));
}

function overlap(one: DOMRect, other: DOMRect): boolean {
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return width > 0 && width * height > Math.min(one.width * one.height, other.width * other.height) / 2;
}

/** A site may draw one picture in layers: a blurred backdrop, a preview, the picture itself. */
function dropImageTwins(replica: Replica): void {
  let last: Element | undefined;
  replica.each('img', (image) => {
    const [earlier, between] = [last, new Range()];
    last = image;
    if (!earlier) return;
    between.setStartAfter(earlier);
    between.setEndBefore(image);
    const [one, other] = [addressOf(replica, earlier), addressOf(replica, image)];
    const isTwin = (one && one === other) || overlap(replica.boxOf(earlier), replica.boxOf(image));
    const isApart = between.toString().trim() || earlier.closest(PROSE) !== image.closest(PROSE);
    if (!isTwin || isApart || EMOJI.test(nameOf(image) ?? '')) return;
    if (nameOf(earlier) && !nameOf(image)) last = earlier;
    (last === image ? earlier : image).remove();
  });
}

function standardImage(replica: Replica, image: Element): void {
  const [address, name] = [addressOf(replica, image), nameOf(image)];
  const isIconOfLabel = !isLarge(replica.boxOf(image)) && !!image.closest(`a, ${BUTTON}`)?.textContent.trim();
  if (EMOJI.test(name ?? '')) image.replaceWith(name!);
  else if (isIconOfLabel) image.remove();
  else if (address) image.setAttribute('src', address);
  else image.replaceWith(trace(replica, 'Image', name));
}

function standardField(replica: Replica, field: Element): void {
  const original = replica.drawnAs(field)?.original as HTMLInputElement | HTMLSelectElement | undefined;
  if (field.matches('[role="checkbox"], [type="checkbox"], [type="radio"]')) {
    const isChecked = field.ariaChecked === 'true' || (original instanceof HTMLInputElement && original.checked);
    return field.replaceWith(isChecked ? '[x] ' : '[ ] ', ...(field.matches('input') ? [] : field.childNodes));
  }
  const value = original instanceof HTMLSelectElement ? original.selectedOptions[0]?.label : original?.value;
  const shown = field.matches('[type="password"]') ? '' : String(value ?? '');
  field.replaceWith(trace(replica, 'Field', shown || nameOf(field) || field.getAttribute('placeholder')));
}

/** A card is known by its title. The rest of it is a type, a date and controls. */
export function standardCard(replica: Replica, card: Element): void {
  const [first] = textsIn(card, (part) => part.matches(ICON));
  const whole = [...card.querySelectorAll('[title]')].map(nameOf).find((title) => first && title?.startsWith(first));
  card.replaceWith(replica.element('div', trace(replica, 'Attachment', whole ?? first)));
}

/** Pictures, players, frames, fields and widgets. Icons are left, to be removed with the controls. */
export function standardMedia(replica: Replica): void {
  replica.each('svg', (svg) => standardDrawing(replica, svg));
  dropImageTwins(replica);
  replica.each('img', (image) => standardImage(replica, image));
  replica.each(Object.keys(EMBEDDED).join(), (part) => {
    const { width, height } = replica.boxOf(part);
    // What a canvas holds is its content as text.
    const label = nameOf(part) ?? (part.matches('canvas') ? textsIn(part).join(' ') : null);
    if (Math.min(width, height) <= 1) part.remove();
    else part.replaceWith(trace(replica, EMBEDDED[part.localName]!, label, addressOf(replica, part)));
  });
  replica.each('input, select, textarea, progress, meter, [role="checkbox"]', (field) => standardField(replica, field));
  replica.each(':empty, [role="img"]', (part) => {
    const { width, height } = replica.boxOf(part);
    if (Math.min(width, height) <= MAX_ICON_PX || part.textContent.trim() || part.querySelector('img')) return;
    if (part.role === 'img' && !part.matches(ICON)) part.replaceWith(trace(replica, 'Image', nameOf(part)));
    // Its shadow root is closed.
    else if (part.localName.includes('-')) part.replaceWith(trace(replica, 'Widget', nameOf(part)));
  });
}

/** Takes out of a button whatever is the answer's: words of a sentence, a picture to enlarge, a long text. */
export function freeButton(replica: Replica, button: Element): void {
  const text = textsIn(button, (part) => part.matches(ICON)).join(' ');
  const block = button.parentElement!.closest(`div, ${PROSE}`)!;
  const hasOwnText = [...block.childNodes].some((node) => node instanceof Text && node.data.trim());
  const holdsPicture = [...button.querySelectorAll('img')].some((image) => isLarge(replica.boxOf(image)));
  if (holdsPicture || button.querySelector(`${TRACE}, ${PROSE}, pre`)) unwrap(button);
  else if (text && (block.matches(PROSE) || hasOwnText)) {
    const isPill = /^[\d\s,]+$|\+\s*\d+$/.test(text) || !!button.querySelector(ICON);
    if (isPill) button.replaceWith(` [${text}]`);
    else unwrap(button);
  } else if (text.split(' ').length > MAX_CONTROL_WORDS && !button.ariaExpanded)
    button.replaceWith(trace(replica, 'Button', text));
}

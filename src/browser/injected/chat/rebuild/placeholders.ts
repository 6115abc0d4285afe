import { labelAttributes } from '../../dom/text.ts';
import { ICON, TEXT_BLOCK, textsIn, unwrap, type Replica } from './replica.ts';

/** Matches the placeholders, such as `[Diagram: Client, Server]`, that replace content that Markdown cannot hold. */
export const PLACEHOLDER = '[data-surf-placeholder]';

const BUTTON = 'button, [role="button"]';
const MAX_ICON_PX = 48;
const MAX_DATA_URL_CHARS = 2000;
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

export function placeholder(replica: Replica, kind: string, label?: string | null, address?: string): HTMLElement {
  const words = label?.replaceAll('[', '(').replaceAll(']', ')').trim();
  const text = words ? `${kind}: ${words}` : kind;
  const made = replica.element(address ? 'a' : 'span', address ? text : `[${text}]`);
  if (address) made.setAttribute('href', address);
  const spaced = replica.element('span', ' ', made);
  spaced.toggleAttribute('data-surf-placeholder');
  return spaced;
}

const labelOf = (part: Element): string | undefined => labelAttributes(part).find(Boolean);

const isLarge = ({ width, height }: DOMRect): boolean => Math.max(width, height) > MAX_ICON_PX && width * height > 0;

/** The URL of a media element, if that URL is usable outside this page. */
function mediaUrlOf(replica: Replica, part: Element): string | undefined {
  const { currentSrc } = (replica.styleOf(part)?.original ?? {}) as { currentSrc?: string };
  const source = part.querySelector('source') ?? part;
  const given = part.getAttribute('src') || currentSrc || source.getAttribute('src') || part.getAttribute('data');
  if (!given || !URL.canParse(given, document.baseURI)) return undefined;
  const address = /^https?:/.test(given) ? given : new URL(given, document.baseURI).href;
  const isShortImage = address.startsWith('data:image/') && address.length <= MAX_DATA_URL_CHARS;
  return address.startsWith('http') || (isShortImage && part.matches('img')) ? address : undefined;
}

function normalizeSvg(replica: Replica, svg: Element): void {
  const labels = [...svg.querySelectorAll('text, foreignObject')].map((label) => textsIn(label).join(' '));
  const name = labelOf(svg) ?? svg.querySelector(':scope > title')?.textContent;
  const { width, height } = replica.rectOf(svg);
  const isPicture = Math.min(width, height) > MAX_ICON_PX && svg.ariaHidden !== 'true';
  if (isPicture || (labels.length > 0 && isLarge(replica.rectOf(svg))))
    svg.replaceWith(placeholder(replica, 'Diagram', [name, ...labels].filter(Boolean).join(', ')));
  // A named icon in the text, such as a tick in a table, carries meaning.
  else if (name && svg.ariaHidden !== 'true' && svg.closest(TEXT_BLOCK) && !svg.closest(`a, pre, ${BUTTON}`))
    svg.replaceWith(placeholder(replica, 'Icon', name));
}

function overlap(one: DOMRect, other: DOMRect): boolean {
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return width > 0 && width * height > Math.min(one.width * one.height, other.width * other.height) / 2;
}

/** Removes duplicate images. A site may layer a blurred backdrop, a preview and the image itself. */
function dropDuplicateImages(replica: Replica): void {
  let last: Element | undefined;
  replica.each('img', (image) => {
    const [earlier, between] = [last, new Range()];
    last = image;
    if (!earlier) return;
    between.setStartAfter(earlier);
    between.setEndBefore(image);
    const [one, other] = [mediaUrlOf(replica, earlier), mediaUrlOf(replica, image)];
    const isDuplicate = (one && one === other) || overlap(replica.rectOf(earlier), replica.rectOf(image));
    const isApart = between.toString().trim() || earlier.closest(TEXT_BLOCK) !== image.closest(TEXT_BLOCK);
    if (!isDuplicate || isApart || EMOJI.test(labelOf(image) ?? '')) return;
    if (labelOf(earlier) && !labelOf(image)) last = earlier;
    (last === image ? earlier : image).remove();
  });
}

function normalizeImage(replica: Replica, image: Element): void {
  const [address, name] = [mediaUrlOf(replica, image), labelOf(image)];
  const isIconOfLabel = !isLarge(replica.rectOf(image)) && !!image.closest(`a, ${BUTTON}`)?.textContent.trim();
  if (EMOJI.test(name ?? '')) image.replaceWith(name!);
  else if (isIconOfLabel) image.remove();
  else if (address) image.setAttribute('src', address);
  else image.replaceWith(placeholder(replica, 'Image', name));
}

function normalizeField(replica: Replica, field: Element): void {
  const original = replica.styleOf(field)?.original as HTMLInputElement | HTMLSelectElement | undefined;
  if (field.matches('[role="checkbox"], [type="checkbox"], [type="radio"]')) {
    const isChecked = field.ariaChecked === 'true' || (original instanceof HTMLInputElement && original.checked);
    return field.replaceWith(isChecked ? '[x] ' : '[ ] ', ...(field.matches('input') ? [] : field.childNodes));
  }
  const value = original instanceof HTMLSelectElement ? original.selectedOptions[0]?.label : original?.value;
  const shown = field.matches('[type="password"]') ? '' : String(value ?? '');
  field.replaceWith(placeholder(replica, 'Field', shown || labelOf(field) || field.getAttribute('placeholder')));
}

/** Replaces a card by its title. The rest of a card is a type, a date and controls. */
export function normalizeCard(replica: Replica, card: Element): void {
  const [first] = textsIn(card, (part) => part.matches(ICON));
  const whole = [...card.querySelectorAll('[title]')].map(labelOf).find((title) => first && title?.startsWith(first));
  card.replaceWith(replica.element('div', placeholder(replica, 'Attachment', whole ?? first)));
}

/** Normalises images, players, frames, fields and widgets. Icons are removed later, with the controls. */
export function normalizeMedia(replica: Replica): void {
  replica.each('svg', (svg) => normalizeSvg(replica, svg));
  dropDuplicateImages(replica);
  replica.each('img', (image) => normalizeImage(replica, image));
  replica.each(Object.keys(EMBEDDED).join(), (part) => {
    const { width, height } = replica.rectOf(part);
    // A canvas's children are its text alternative.
    const label = labelOf(part) ?? (part.matches('canvas') ? textsIn(part).join(' ') : null);
    if (Math.min(width, height) <= 1) part.remove();
    else part.replaceWith(placeholder(replica, EMBEDDED[part.localName]!, label, mediaUrlOf(replica, part)));
  });
  replica.each('input, select, textarea, progress, meter, [role="checkbox"]', (field) =>
    normalizeField(replica, field),
  );
  replica.each(':empty, [role="img"]', (part) => {
    const { width, height } = replica.rectOf(part);
    if (Math.min(width, height) <= MAX_ICON_PX || part.textContent.trim() || part.querySelector('img')) return;
    if (part.role === 'img' && !part.matches(ICON)) part.replaceWith(placeholder(replica, 'Image', labelOf(part)));
    // An empty custom element of this size has a closed shadow root.
    else if (part.localName.includes('-')) part.replaceWith(placeholder(replica, 'Widget', labelOf(part)));
  });
}

/** Rescues answer content from a button before buttons are removed: words of a sentence, an image or a long text. */
export function rescueButtonContent(replica: Replica, button: Element): void {
  const text = textsIn(button, (part) => part.matches(ICON)).join(' ');
  const block = button.parentElement!.closest(`div, ${TEXT_BLOCK}`)!;
  const hasOwnText = [...block.childNodes].some((node) => node instanceof Text && node.data.trim());
  const holdsPicture = [...button.querySelectorAll('img')].some((image) => isLarge(replica.rectOf(image)));
  if (holdsPicture || button.querySelector(`${PLACEHOLDER}, ${TEXT_BLOCK}, pre`)) unwrap(button);
  else if (text && (block.matches(TEXT_BLOCK) || hasOwnText)) {
    const isPill = /^[\d\s,]+$|\+\s*\d+$/.test(text) || !!button.querySelector(ICON);
    if (isPill) button.replaceWith(` [${text}]`);
    else unwrap(button);
  } else if (text.split(' ').length > MAX_CONTROL_WORDS && !button.ariaExpanded)
    button.replaceWith(placeholder(replica, 'Button', text));
}

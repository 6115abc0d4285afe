import type { Conditions } from '../../conditions.ts';
import { RESEARCH_HOST, type Reply } from '../../conversation.ts';

const contentUrl = (id: string): string => `/backend-api/estuary/content?id=${id}&sig=secret-signature`;
const blobUrls = new Map<string, Promise<string>>();

/** The markup of images and the research widget, which lie in the turn but in no message. */
export function productMarkup(skin: Conditions['skin'], turnId: string, { images, research }: Reply): string {
  const image = (id: string, index: number): string =>
    skin === 'classic'
      ? `<div id="image-${id}" class="group/imagegen-image"><img width="64" alt="Generated image" src="${contentUrl(id)}"></div>`
      : `<button type="button" data-testid="generated-image-preview"><img width="64" alt="Generated image ${index + 1}" data-sim-image="${id}"></button>`;
  const gallery = images.map(image).join('');
  const frame = research
    ? `<iframe title="internal://deep-research" width="540" height="340" sandbox="allow-scripts allow-same-origin allow-forms" src="https://${RESEARCH_HOST}/?turn=${turnId}"></iframe>`
    : '';
  return skin === 'classic' || !gallery
    ? gallery + frame
    : `<div data-response-body><div data-testid="generated-image-gallery">${gallery}</div></div>${frame}`;
}

/** Loads each image into a blob, as Shell does. */
export function loadImages(root: Element): void {
  for (const image of root.querySelectorAll<HTMLImageElement>('img[data-sim-image]:not([src])')) {
    const id = image.dataset.simImage!;
    if (!blobUrls.has(id))
      blobUrls.set(
        id,
        fetch(contentUrl(id)).then(async (response) => URL.createObjectURL(await response.blob())),
      );
    void blobUrls.get(id)!.then((url) => (image.src = url));
  }
}

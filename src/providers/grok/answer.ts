import { z } from 'zod';
import { failedCall, type Failure } from '../wire/grpc.ts';
import { withoutMarkers, type CitedSource } from '../wire/markers.ts';
import type { Reading } from '../wire/types.ts';

// What Grok's three transports share: cards, the tags that place them, and errors.

const ASSETS = 'https://assets.grok.com/';
const LIMIT_NOTICE = /usage.(limit|quota)|rate.?limit|too many requests/i;
/** Stands where the page draws a card. Its arguments are tags too, and are never long. */
const CARD_TAG = /<grok:render\b[^<>]*?\bcard_id="(?<id>[^"<>]*)"[^<>]*?(?:\/>|>[^]{0,2000}?<\/grok:render>)/;

const imageChunk = z.object({
  imageUrl: z.string().nullish(),
  imageUuid: z.string().nullish(),
  progress: z.number().nullish(),
});
const cardSchema = z.object({
  id: z.string().nullish(),
  url: z.string().nullish(),
  title: z.string().nullish(),
  image_chunk: imageChunk.nullish(),
  jsonData: z.string().nullish(),
});

export const errorSchema = z.object({
  code: z.unknown().optional(),
  kind: z.unknown().optional(),
  message: z.string().nullish(),
});

export function failureFrom({ code, kind, message }: z.infer<typeof errorSchema>): Failure {
  const failure = failedCall(code ?? kind ?? 'with no message', message);
  return LIMIT_NOTICE.test(`${message} ${String(code ?? kind)}`) ? { ...failure, status: 'limited' } : failure;
}

export const imageAddress = (path: string): string => new URL(path, ASSETS).href;

/** The cards of one answer: its sources and its generated images. */
export class Cards {
  private readonly sources = new Map<string, CitedSource>();
  private readonly imagesById = new Map<string, string>();

  get images(): string[] {
    return [...this.imagesById.values()];
  }

  /** A card comes as an object, as JSON in a string, or as such a string under `jsonData`. */
  add(given: unknown): void {
    const {
      id,
      url,
      title,
      image_chunk: image,
      jsonData,
    } = cardSchema.parse(typeof given === 'string' ? JSON.parse(given) : given);
    if (jsonData) this.add(jsonData);
    if (id && url) this.sources.set(id, { url, title: title ?? null });
    // Blurred previews come first.
    if (image?.imageUrl && (image.progress ?? 100) >= 100)
      this.imagesById.set(image.imageUuid ?? image.imageUrl, imageAddress(image.imageUrl));
  }

  /** The text without its cards' tags, and what those cited. */
  resolve(tagged: string): Pick<Reading, 'text' | 'citations'> {
    return withoutMarkers(tagged, CARD_TAG, ({ id }) => this.sources.get(id!) ?? null);
  }
}

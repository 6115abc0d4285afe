/* Wherever an id goes, so does a reference to it: `last`, the start of an id, or a conversation's address. */

export const LAST = 'last';

/** What a field names. `round` stands for panels too. */
export type Wanted = 'round' | 'run' | 'any';

export interface IdField {
  field: string;
  refersTo?: Wanted | undefined;
}

/** An id as surf mints it, or one that is derived from such. It is taken as it is, which saves a request. */
export const isMintedId = (id: string): boolean => /^(([pw]_)?r[a-z0-9]{16,}|b_[\da-f]{12})$/.test(id);

export const isAddress = (reference: string): boolean => reference.includes('/');

/**
 * An input with ids in place of its references. A caller does this once, before its first request, so that a request
 * which is sent again means the same round. The daemon does it for whoever has not.
 */
export async function withIds<Input extends object>(
  input: Input,
  fields: IdField[],
  resolve: (asked: { reference: string; wanted: Wanted }) => Promise<{ id: string }>,
): Promise<Input> {
  let resolved = input;
  for (const { field, refersTo: wanted } of fields) {
    const reference = (input as Record<string, unknown> | undefined)?.[field];
    if (!wanted || typeof reference !== 'string' || !reference || isMintedId(reference)) continue;
    const { id } = await resolve({ reference, wanted });
    // These name the newest round, which a follow-up then becomes: see `findRepeated`.
    const isMoving =
      (reference === LAST || isAddress(reference)) && fields.some((one) => one.field === 'prompt') && field === 'id';
    resolved = { ...resolved, [field]: id, ...(isMoving && { named_as: reference }) };
  }
  return resolved;
}

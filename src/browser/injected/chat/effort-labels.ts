export const normalizeLabel = (label: string): string => label.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, '');

/** The effort that a label names. The whole label must match: in several languages, High is part of Extra High. */
export function effortForLabel(efforts: Record<string, string[]>, label: string): string | null {
  const name = normalizeLabel(label).replace(/(?<=.)reasoning$/, '');
  return (
    Object.entries(efforts).find(([id, others]) => [id, ...others].map(normalizeLabel).includes(name))?.[0] ?? null
  );
}

export const count = (amount: number): string => amount.toLocaleString('en');

export const plural = (amount: number, noun: string): string => `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const fileSize = (bytes: number): string =>
  bytes.toLocaleString('en', { notation: 'compact', style: 'unit', unit: 'byte', unitDisplay: 'narrow' });

export const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0);

/** A part of a whole, as a CSS percentage. */
export const share = (part: number, whole: number): string => `${(100 * part) / Math.max(1, whole)}%`;

/** `needs_human` and `needsHuman` both read "needs human". */
export const words = (name: string): string =>
  name.replaceAll('_', ' ').replaceAll(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A duration to the second, for one that is still running. */
export function roughSpan(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${seconds % 60}s`;
  return hours < 24 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export function span(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)}s` : roughSpan(ms);
}

export const timeOfDay = (time: string): string => new Date(time).toLocaleTimeString('en-GB');

export const dateAndTime = (time: string): string =>
  new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });

/** Markdown for a one-line preview: without the signs of its headings, bold text, code and tables' rules. */
export const withoutMarkup = (text: string): string =>
  text
    .replaceAll(/(?<=^|\s)#{2,6} |^# |```\w*|\|(?: ?:?-{3,}:? ?\|)+/g, '')
    .replaceAll(/\*\*(?=\S)([^*]+)(?<=\S)\*\*/g, '$1')
    .replaceAll(/`([^`]+)`/g, '$1');

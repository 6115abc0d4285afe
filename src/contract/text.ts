// Helpers for the commands' text. Like each feature's text.ts, this file loads no zod, so the command line may import it.

import { timeText } from './times.ts';

// oxlint-disable-next-line no-control-regex -- It is meant to match control characters.
export const CONTROLS = /[\0-\x08\x0B\x0C\x0E-\x1F\x7F-\x9F]|\r(?!\n)/g;

/** Replaces control characters. Answers and pages are untrusted, and their escape codes must not drive a terminal. */
export const inert = (text: string): string => text.replaceAll(CONTROLS, '\uFFFD');
export const oneLine = (text: string): string => inert(text.replaceAll(/\s+/g, ' '));

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export type Fields = Record<string, string | number | null | undefined | false>;

/** A table of names and values, without the empty ones. */
export const fields = (values: Fields): string =>
  table(Object.entries(values).flatMap(([name, value]) => (value || value === 0 ? [[name, String(value)]] : [])));

export const counts = (values: Record<string, number>): string =>
  Object.entries(values)
    .map(([name, count]) => `${count} ${name.replaceAll('_', ' ')}`)
    .join(', ');

export const indented = (text: string): string => text.replaceAll(/^/gm, '  ');
export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

export const asJson = (output: unknown): string => JSON.stringify(output);
/** The text of a command that has printed everything as updates. */
export const noText = (): string => '';

export const waitingText = ({ message, until }: { message: string; until: string | null }): string =>
  until ? `${message} Until ${timeText(until)}.` : message;

export const shortened = (title: string, most: number): string =>
  title.length > most ? `${title.slice(0, most - 1).toWellFormed()}…` : title;

/** A table's rows, each with its excerpt below it, if it has one. */
export function withExcerpts(tableText: string, excerpts: (string | undefined)[]): string {
  const [header, ...rows] = tableText.split('\n');
  const lines = rows.flatMap((row, at) => (excerpts[at] ? [row, indented(oneLine(excerpts[at]))] : row));
  return [header, ...lines].join('\n');
}

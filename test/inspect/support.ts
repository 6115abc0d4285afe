import { expect } from 'vitest';
import type { Tab } from '../browser/support.ts';

/** Runs a line of a manual, which must succeed, and returns what it printed. */
export async function said(tab: Tab, line: string): Promise<string> {
  const { code, stdout, stderr } = await tab.surf(line);
  expect([line, code], stderr).toEqual([line, 0]);
  return stdout;
}

import type { LogLine } from '../src/contract/extension-protocol.ts';

const KEPT_LINES = 200;

/** The log. It is kept in storage, since the lines that matter most are those from before a restart. */
let lines = chrome.storage.local.get<{ log?: LogLine[] }>('log').then(({ log = [] }) => log);

export const readLog = (): Promise<LogLine[]> => lines;

export function log(level: LogLine['level'], text: string): void {
  const line = { time: Date.now(), level, text };
  lines = lines.then((earlier) => {
    // Repeats are dropped: a missing native host gives the same line at every attempt.
    if (earlier.at(-1)?.text === text) return earlier;
    const kept = [...earlier, line].slice(-KEPT_LINES);
    void chrome.storage.local.set({ log: kept });
    return kept;
  });
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

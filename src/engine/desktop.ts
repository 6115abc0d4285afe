import { execFile } from 'node:child_process';
import { findDisplay, findProgram } from '../home/programs.ts';
import type { Services } from './services.ts';

const SHOW_TIMEOUT_MS = 5000;
const MAX_BODY_CHARS = 300;

export interface DesktopText {
  title: string;
  body: string;
}

/** The notifier's arguments. The text is always an argument of its own, and never part of a script. */
function argumentsFor({ title, body }: DesktopText): string[] {
  const plain = body.slice(0, MAX_BODY_CHARS).replaceAll(/(?!\n)\p{Cc}/gu, ' ');
  if (process.platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
    return [...script.flatMap((line) => ['-e', line]), title, plain];
  }
  // notify-send reads backslash escapes in a body, and the desktop then reads markup.
  const escapes: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\\': '\\\\' };
  return ['--app-name=surf', '--', title, plain.replaceAll(/[&<>\\]/g, (mark) => escapes[mark]!)];
}

/** A function that shows a notification. Undefined where notifications are off, or there is nowhere to show them. */
export function desktopOf({ settings, log }: Services): ((text: DesktopText) => void) | undefined {
  if (!settings.desktopNotifications || findDisplay() !== 'screen') return undefined;
  const program = findProgram(process.platform === 'darwin' ? 'osascript' : 'notify-send');
  if (!program) return undefined;
  return (text) => {
    execFile(program, argumentsFor(text), { timeout: SHOW_TIMEOUT_MS }, (error, _, stderr) => {
      if (error) log.warn(`A desktop notification failed: ${stderr.trim() || error.code}`);
    });
  };
}

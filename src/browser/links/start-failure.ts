import { closeSync, existsSync, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { SurfError } from '../../base/errors.ts';

const TAIL_BYTES = 16_384;
const SHOWN_LINES = 5;
const SHOWN_LINE_CHARS = 300;

/** What a browser that cannot start prints, and what to do about it. */
const remedies: [RegExp, string][] = [
  [/error while loading shared libraries/, "Install the library that it names, or the browser's own package."],
  [
    /Missing X server|Failed to connect to Wayland|cannot open display/,
    'Correct or unset DISPLAY and WAYLAND_DISPLAY, then run: surf down',
  ],
  [
    /No usable sandbox|SUID sandbox/,
    "Use a browser from a system package, which brings Chrome's sandbox, and name it in SURF_CHROME.",
  ],
  [/requires the chromium snap/, 'Install Chrome or Chromium from a .deb package, and name it in SURF_CHROME.'],
];
const USUAL_REMEDY = 'Close any Chrome that has that profile open, or set SURF_CHROME.';
const SNAP_REMEDY =
  'Install Chrome from its .deb package and name it in SURF_CHROME, or run `surf down` and set SURF_HOME=~/snap/chromium/common/surf.';

/** The file with what the browser has printed since it last started. */
export const outputFile = (profileDir: string): string => join(profileDir, 'surf-output.txt');

function tailOf(file: string): string {
  if (!existsSync(file)) return '';
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.alloc(TAIL_BYTES);
    const from = Math.max(0, fstatSync(descriptor).size - TAIL_BYTES);
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, TAIL_BYTES, from));
  } finally {
    closeSync(descriptor);
  }
}

/** The end of what the browser has printed. */
export const outputOf = (profileDir: string): string => tailOf(outputFile(profileDir));

/** Whether the program is a snap's link to `snap`, or a script that starts a snap, as Ubuntu's `chromium-browser` is. */
function isSnap(program: string): boolean {
  if (!existsSync(program)) return false;
  return /^\/snap\/|\/snap$/.test(realpathSync(program)) || /^\s*exec\s+\S*\/snap\/bin\//m.test(tailOf(program));
}

/** Whether a snap may write there: only under the user's home, and not in a hidden folder at its top. */
const isOpenToSnaps = (folder: string): boolean => !relative(homedir(), folder).startsWith('.');

/** The error for a browser that did not start, with its own last words and the likeliest remedy. */
export function startFailure(
  { program, profileDir }: { program?: string; profileDir: string },
  output = outputOf(profileDir),
): SurfError {
  const said = stripVTControlCharacters(output)
    .split('\n')
    // Chrome begins each line of its log with its pid, the time and the source file.
    .map((line) => line.replace(/^\[\d+[:/]\S*] /, '').trim())
    .filter((line) => line && !/^#\d+ 0x/.test(line))
    .slice(-SHOWN_LINES)
    .map((line) => line.slice(0, SHOWN_LINE_CHARS));
  const known = remedies.find(([pattern]) => pattern.test(output))?.[1];
  const isConfined = !known && program !== undefined && isSnap(program) && !isOpenToSnaps(profileDir);
  const message = [
    `The browser did not start with the profile ${profileDir}.`,
    ...(isConfined ? [`${program} is a snap, which cannot use a hidden folder or one outside your home.`] : []),
    ...(said.length > 0 ? [`It said: "${said.join(' | ')}"`] : []),
  ].join(' ');
  const remedy = isConfined ? SNAP_REMEDY : (known ?? USUAL_REMEDY);
  return new SurfError('browser_unreachable', message, { hint: `${remedy} See: surf doctor` });
}

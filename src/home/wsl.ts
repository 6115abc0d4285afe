import { spawnSync } from 'node:child_process';
import { release } from 'node:os';
import { SurfError } from '../base/errors.ts';
import { findProgram } from './programs.ts';

/** Where Windows's programs are when `appendWindowsPath` is off, or under `sudo`. */
const SYSTEM_FOLDER = '/mnt/c/Windows/System32';
const PROGRAM_TIMEOUT_MS = 15_000;

const findWindowsProgram = (name: string): string | undefined => findProgram(name, `${SYSTEM_FOLDER}/${name}`);

/** Whether this is WSL. A Docker container on Windows has WSL's kernel too, but cannot see Windows's programs. */
export function isWsl(): boolean {
  const { WSL_DISTRO_NAME, WSL_INTEROP } = process.env;
  return !!(WSL_DISTRO_NAME || WSL_INTEROP || (/microsoft/i.test(release()) && findWindowsProgram('cmd.exe')));
}

/** Runs one of Windows's programs, or `wslpath`. Its input is closed, since `cmd.exe` would consume the terminal's. */
export function runWindowsProgram(name: string, args: string[], cwd?: string): { ok: boolean; output: Buffer } {
  const program = findWindowsProgram(name) ?? name;
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, input: '', timeout: PROGRAM_TIMEOUT_MS });
  if (!error) return { ok: status === 0, output: status === 0 ? stdout : Buffer.concat([stdout, stderr]) };
  throw new SurfError('browser_unreachable', `Windows's ${name} does not run: ${error.message}`, {
    hint: 'Turn on [interop] in /etc/wsl.conf. For a Linux browser instead: surf install --target linux',
  });
}

/** Runs such a program, and returns its output. A failure is an error. */
export function askWindows(name: string, args: string[], encoding: BufferEncoding = 'utf8'): string {
  const { ok, output } = runWindowsProgram(name, args);
  if (ok) return output.toString(encoding);
  throw new SurfError('browser_unreachable', `${name} ${args[0]} failed: ${readableOutput(output)}`, {
    hint: 'For a Linux browser instead: surf install --target linux',
  });
}

/** A Windows program's complaint as one line. `wsl.exe` writes UTF-16, so every other byte may be zero. */
export const readableOutput = (output: Buffer): string =>
  output.toString().replaceAll('\0', '').replaceAll(/\s+/g, ' ').trim();

/** The Windows user's folder for programs' data, as each system spells it. */
export function localAppData(): { windows: string; linux: string } {
  // `/u` gives UTF-16 in place of the console's code page. `set`, unlike `echo`, is not confused by an `&` in a name.
  const variables = askWindows('cmd.exe', ['/d', '/u', '/c', 'set', 'LOCALAPPDATA'], 'utf16le');
  const windows = /^LOCALAPPDATA=(.*)/im.exec(variables)?.[1] ?? '';
  return { windows, linux: askWindows('wslpath', ['-u', windows]).trimEnd() };
}

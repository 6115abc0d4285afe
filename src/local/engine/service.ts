import { spawnSync } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, SurfError } from '../../base/errors.ts';
import { shellQuote } from '../../base/shell-quote.ts';
import { sha256, writeAtomically } from '../../base/files.ts';
import { findDisplay } from '../../home/programs.ts';
import { installSurfLauncher } from '../../home/node-path.ts';
import { defaultHome, withoutCallerSettings, type Configuration } from '../../home/settings.ts';
import { isWsl } from '../../home/wsl.ts';
import type { LocalHandler } from '../handler.ts';

/*
 * `surf up` returns once the engine takes jobs, and leaves it running under its own supervisor. So the service is a
 * command that runs once, and the service manager must leave that command's children alone.
 */

interface Service {
  file: string;
  text: string;
  /** The symbolic links that enabling the service creates. */
  links: string[];
  start: string[];
  stop: string[];
}

type Variables = [name: string, value: string][];

const WSL_NOTE =
  'WSL stops, and the engine with it, when its last terminal closes. Rounds go on when WSL starts again. The service needs systemd=true in /etc/wsl.conf.';

/** Whether systemd will announce a desktop. WSL, `ssh -X` and some window managers have a screen but never do. */
function hasDesktopSession(): boolean {
  if (findDisplay() !== 'screen' || isWsl()) return false;
  const { stdout } = spawnSync('systemctl', ['--user', 'is-active', 'graphical-session.target'], { encoding: 'utf8' });
  return stdout !== 'inactive\n';
}

function systemdUnit(name: string, launcher: string, variables: Variables): Service {
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user');
  const unit = `${name}.service`;
  // systemd reads JSON's escapes, and `%` is special to it.
  const quote = (word: string): string => JSON.stringify(word).replaceAll('%', '%%');
  // The launcher is an argument, since systemd refuses some characters in a program's path. It expands variables there.
  const surf = (command: string): string => `/bin/sh ${quote(launcher.split('$').join('$$'))} ${command}`;
  // A browser that starts before the desktop would have no window.
  const hasDesktop = hasDesktopSession();
  const text = `[Unit]
Description=surf engine
${hasDesktop ? 'After=graphical-session.target\n' : ''}
[Service]
Type=oneshot
RemainAfterExit=yes
KillMode=process
ExecStart=${surf('up')}
ExecStop=${surf('down')}
Restart=on-failure
RestartSec=10
${variables.map(([variable, value]) => `Environment=${quote(`${variable}=${value}`)}`).join('\n')}

[Install]
WantedBy=${hasDesktop ? 'graphical-session.target' : 'default.target'}
`;
  return {
    file: join(folder, unit),
    text,
    links: ['default', 'graphical-session'].map((target) => join(folder, `${target}.target.wants`, unit)),
    start: [
      'systemctl --user daemon-reload',
      `systemctl --user enable --now ${unit}`,
      // Or it would run only while somebody is logged in.
      ...(hasDesktop ? [] : ['loginctl enable-linger']),
    ],
    stop: [`systemctl --user stop ${unit}`, 'systemctl --user daemon-reload'],
  };
}

function launchdAgent(name: string, launcher: string, variables: Variables): Service {
  const label = `local.${name}`;
  const file = join(homedir(), 'Library', 'LaunchAgents', `${label}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const string = (value: string): string =>
    `<string>${value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key><array>${string(launcher)}${string('up')}</array>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>EnvironmentVariables</key>
  <dict>
${variables.map(([variable, value]) => `    <key>${variable}</key>${string(value)}`).join('\n')}
  </dict>
</dict>
</plist>
`;
  return {
    file,
    text,
    links: [],
    start: [`launchctl bootstrap ${domain} ${shellQuote(file)}`],
    stop: [`launchctl bootout ${domain}/${label}`, 'surf down'],
  };
}

function serviceFor({ home, given, sources }: Configuration, launcher: string): Service {
  const name = home === defaultHome() ? 'surf' : `surf-${sha256(home).slice(0, 8)}`;
  const authority = process.env.NODE_EXTRA_CA_CERTS;
  const variables: Variables = [
    ['SURF_HOME', home],
    // Redis and the browser are found on PATH.
    ['PATH', process.env.PATH ?? ''],
    // A private certificate authority, for Redis or the webhook.
    ...(authority ? [['NODE_EXTRA_CA_CERTS', resolve(authority)] satisfies Variables[0]] : []),
    // WSL's screen is always there, but systemd is not told of it.
    ...(isWsl() && process.env.DISPLAY ? [['DISPLAY', process.env.DISPLAY] satisfies Variables[0]] : []),
    // Only settings from the environment are copied. config.json is read at each start, so it can still be changed.
    ...Object.entries(withoutCallerSettings(given)).filter(([variable]) => sources[variable] === 'environment'),
  ];
  return (process.platform === 'darwin' ? launchdAgent : systemdUnit)(name, launcher, variables);
}

export const service: LocalHandler<'service'> = async ({ action }, { client }) => {
  const launcher = action === 'install' ? installSurfLauncher(client.paths) : '';
  const { file, text, links, start, stop } = serviceFor(client.configuration, launcher);
  try {
    // The file is private, since the settings may hold a password.
    if (action === 'install') await writeAtomically(file, text, 0o600);
    else await Promise.all([file, ...links].map((path) => rm(path, { force: true })));
  } catch (error) {
    throw new SurfError('output_unwritable', `${file} cannot be changed: ${messageOf(error)}`, {
      cause: error,
      hint: "Check its folder's permissions, then run the command again.",
    });
  }
  if (action === 'uninstall') return { action, file, next: stop, notes: [] };
  return { action, file, next: start, notes: isWsl() ? [WSL_NOTE] : [] };
};

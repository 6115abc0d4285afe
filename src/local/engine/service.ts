import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, SurfError } from '../../base/errors.ts';
import { shellQuote } from '../../base/shell-quote.ts';
import { sha256, writeAtomically } from '../../base/files.ts';
import { findDisplay } from '../../home/programs.ts';
import { surfCommand } from '../../home/own-command.ts';
import { defaultHome, type Configuration } from '../../home/settings.ts';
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

const surf = (command: string): string[] => [...surfCommand, command];

function systemdUnit(name: string, variables: Variables): Service {
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user');
  const unit = `${name}.service`;
  // systemd reads JSON's escapes, and `%` is special to it.
  const quote = (word: string): string => JSON.stringify(word).replaceAll('%', '%%');
  // systemd also expands variables in a command's arguments, but not in its program.
  const commandLine = ([program, ...args]: string[]): string =>
    [program!, ...args.map((arg) => arg.split('$').join('$$'))].map(quote).join(' ');
  // A browser that starts before the desktop would have no window.
  const hasDesktop = findDisplay() === 'screen';
  const text = `[Unit]
Description=surf engine
${hasDesktop ? 'After=graphical-session.target\n' : ''}
[Service]
Type=oneshot
RemainAfterExit=yes
KillMode=process
ExecStart=${commandLine(surf('up'))}
ExecStop=${commandLine(surf('down'))}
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

function launchdAgent(name: string, variables: Variables): Service {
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
  <key>ProgramArguments</key><array>${surf('up').map(string).join('')}</array>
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

function serviceFor({ home, given, sources }: Configuration): Service {
  const name = home === defaultHome() ? 'surf' : `surf-${sha256(home).slice(0, 8)}`;
  const authority = process.env.NODE_EXTRA_CA_CERTS;
  const variables: Variables = [
    ['SURF_HOME', home],
    // Redis and the browser are found on PATH.
    ['PATH', process.env.PATH ?? ''],
    // A private certificate authority, for Redis or the webhook.
    ...(authority ? [['NODE_EXTRA_CA_CERTS', resolve(authority)] satisfies Variables[0]] : []),
    // Only settings from the environment are copied. config.json is read at each start, so it can still be changed.
    ...Object.entries(given).filter(([variable]) => sources[variable] === 'environment'),
  ];
  return (process.platform === 'darwin' ? launchdAgent : systemdUnit)(name, variables);
}

export const service: LocalHandler<'service'> = async ({ action }, { client }) => {
  const { file, text, links, start, stop } = serviceFor(client.configuration);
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
  return { action, file, next: action === 'install' ? start : stop };
};

import type { Client } from '../client/index.ts';
import type { InputOf } from '../contract/index.ts';
import { loginText } from '../contract/sites/text.ts';
import { endpointOf } from '../home/setting-types.ts';
import { isSharedSocket } from '../home/socket-group.ts';
import type { Invocation } from './invocation.ts';
import { printResult } from './terminal.ts';

/**
 * Opens the address, if there is a screen. Every user of the machine can read a program's arguments, so the browser is
 * given a private page that leads to it. A failure is ignored, since the address is printed too.
 */
function openInBrowser(url: string, home: string): void {
  const isMac = process.platform === 'darwin';
  const hasScreen = isMac ? !process.env.SSH_CONNECTION : process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (!hasScreen) return;
  const page = process.getBuiltinModule('node:path').join(home, 'dashboard.html');
  const html = `<!doctype html><title>surf</title><meta http-equiv="refresh" content="0;url=${url}">\n`;
  try {
    process.getBuiltinModule('node:fs').writeFileSync(page, html, { mode: 0o600 });
  } catch {
    return;
  }
  const { spawn } = process.getBuiltinModule('node:child_process');
  spawn(isMac ? 'open' : 'xdg-open', [page], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}

export async function dashboard(input: InputOf<'dashboard'>, { client, json, signal }: Invocation): Promise<number> {
  const { url } = await client.call('dashboard', input, { signal });
  if (client.isRemote && !isSharedSocket(client.configuration.settings.remote)) {
    const ssh = tunnelCommand(url, client);
    const text = `The dashboard is on the host's loopback. Run:\n\n  ${ssh}\n\nand open ${url}`;
    return printResult(json, { url, ssh }, text);
  }
  if (!json) openInBrowser(url, client.configuration.home);
  return printResult(json, { url }, url);
}

function tunnelCommand(url: string, { configuration: { settings } }: Client): string {
  const { port } = new URL(url);
  const forward = `ssh -N -L ${port}:127.0.0.1:${port}`;
  if (settings.remote && !isSharedSocket(settings.remote)) return `${forward} ${endpointOf(settings.remote)!.host}`;
  const { hostname, userInfo } = process.getBuiltinModule('node:os');
  // The address by which this shell was reached is known to work. The machine's name may not.
  const [, , host = hostname(), sshPort = '22'] = process.env.SSH_CONNECTION?.split(' ') ?? [];
  const user = process.env.USER || userInfo().username;
  return `${forward} ${sshPort === '22' ? '' : `-p ${sshPort} `}${user}@${host}`;
}

/** `login`. If the browser has no screen, it prints how to sign in through the dashboard. */
export async function login(input: InputOf<'login'>, { client, json, signal }: Invocation): Promise<number> {
  const opened = await client.call('login', input, { signal });
  if (opened.visible || opened.window === 'closed') return printResult(json, opened, loginText(opened));
  const { url } = await client.call('dashboard', {}, { signal });
  const remote = { ssh: tunnelCommand(url, client), sign_in_url: `${url}#/tabs/${opened.tab_id}` };
  const text = `${opened.url} is open in the engine's browser, which has no screen. On your own computer, run:

  ${remote.ssh}

and sign in at this address. Parked rounds then go on by themselves.

  ${remote.sign_in_url}`;
  return printResult(json, { ...opened, ...remote }, text);
}

import type { InputOf } from '../contract/index.ts';
import { loginText } from '../contract/sites/text.ts';
import type { Invocation } from './invocation.ts';
import { printResult } from './terminal.ts';

/** Opens the address, if there is a screen. A failure is ignored, since the address is printed too. */
function openInBrowser(url: string): void {
  const isMac = process.platform === 'darwin';
  const hasScreen = isMac ? !process.env.SSH_CONNECTION : process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (!hasScreen) return;
  const { spawn } = process.getBuiltinModule('node:child_process');
  spawn(isMac ? 'open' : 'xdg-open', [url], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}

export async function dashboard(input: InputOf<'dashboard'>, { client, json, signal }: Invocation): Promise<number> {
  const { url } = await client.call('dashboard', input, { signal });
  if (!json) openInBrowser(url);
  return printResult(json, { url }, url);
}

function tunnelCommand(url: string): string {
  const { hostname, userInfo } = process.getBuiltinModule('node:os');
  // The address by which this shell was reached is known to work. The machine's name may not.
  const [, , host = hostname(), sshPort = '22'] = process.env.SSH_CONNECTION?.split(' ') ?? [];
  const { port } = new URL(url);
  const user = process.env.USER || userInfo().username;
  return `ssh -N -L ${port}:127.0.0.1:${port} ${sshPort === '22' ? '' : `-p ${sshPort} `}${user}@${host}`;
}

/** `login`. If the browser has no screen, it prints how to sign in through the dashboard. */
export async function login(input: InputOf<'login'>, { client, json, signal }: Invocation): Promise<number> {
  const opened = await client.call('login', input, { signal });
  if (opened.visible || opened.window === 'closed') return printResult(json, opened, loginText(opened));
  const { url } = await client.call('dashboard', {}, { signal });
  const remote = { ssh: tunnelCommand(url), sign_in_url: `${url}#/tabs/${opened.tab_id}` };
  const text = `${opened.url} is open in the engine's browser, which has no screen. On your own computer, run:

  ${remote.ssh}

and sign in at this address. Parked rounds then go on by themselves.

  ${remote.sign_in_url}`;
  return printResult(json, { ...opened, ...remote }, text);
}

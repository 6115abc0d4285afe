import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import which from 'which';
import type { LinkReport, LinkStorm } from './link-storm.ts';

const ip = which.sync('ip', { nothrow: true, path: `${process.env.PATH}:/usr/sbin:/sbin` });
const run = (line: string) => execFileSync(ip!, line.split(' '));

/** Why this machine cannot make network namespaces, if it cannot. */
export function whyNoNamespaces(): string | undefined {
  if (!ip) return 'there is no `ip`, from iproute2';
  const name = `surf-${process.pid}-trial`;
  const { status, stderr } = spawnSync(ip, ['netns', 'add', name], { encoding: 'utf8' });
  if (status !== 0) return `\`ip netns add\` failed: ${stderr.trim()}`;
  run(`netns delete ${name}`);
  return undefined;
}

/** Runs `link-storm.ts` with the host in one new network namespace and the client in another, joined by a veth pair. */
export async function linkStormInNamespaces(storm: Pick<LinkStorm, 'rounds' | 'seed'>): Promise<LinkReport> {
  const [host, client] = [`surf-${process.pid}-host`, `surf-${process.pid}-client`];
  // Neither namespace has any other interface, so these addresses reach nothing else.
  const addresses = { [host]: '192.0.2.1', [client]: '192.0.2.2' };
  try {
    for (const name of [host, client]) run(`netns add ${name}`);
    run(`-n ${host} link add name wire type veth peer name wire netns ${client}`);
    for (const name of [host, client]) {
      run(`-n ${name} address add ${addresses[name]}/24 dev wire`);
      for (const device of ['lo', 'wire']) run(`-n ${name} link set ${device} up`);
    }
    const options: LinkStorm = { ...storm, ip: ip!, address: addresses[host]!, clientNamespace: client };
    const script = [process.execPath, '--import', 'tsx', join(import.meta.dirname, 'link-storm.ts')];
    const child = spawn(ip!, ['netns', 'exec', host, ...script, JSON.stringify(options)], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
    return JSON.parse(output);
  } finally {
    for (const name of [host, client]) spawnSync(ip!, ['netns', 'delete', name]);
  }
}

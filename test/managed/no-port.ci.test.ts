import { expect } from 'vitest';
import { gate, isFullRun, MARKED, say, test } from '../support/fixtures.ts';
import { launches, listeningPorts, managedBrowser } from '../support/managed.ts';

const statusAt = async (port: number, path: string) => (await fetch(`http://127.0.0.1:${port}${path}`)).status;

test.runIf(process.platform === 'linux').for(['extension', 'pipe'] as const)(
  'over the %s, a round outlasts its daemon, and no port answers without a token',
  async (link, { ownWorld, prompt }) => {
    const world = await ownWorld({ managed: { link, personPort: null } });
    const { pause, open } = gate();
    world.site.script(prompt, { steps: [say('First, '), pause, say('second.'), MARKED] });
    const id = await world.ask(prompt);
    await expect.poll(async () => (await world.status(id)).step, { timeout: 60_000 }).toBe('awaiting');
    const browser = managedBrowser(world);

    expect([browser?.link, listeningPorts(world)]).toEqual([link, []]);
    expect((await world.call('profiles')).profiles).toMatchObject([{ kind: 'managed' }]);

    await world.surf(['down']);
    expect([managedBrowser(world), listeningPorts(world)]).toEqual([browser, []]);
    open();
    expect((await world.surf(['result', id, '--wait'])).stdout).toBe('First, second.\n');
    // The stand-in for branded Chrome is first tried with the extension.
    expect([world.sends(prompt).length, launches(world)]).toEqual([1, link === 'pipe' ? 2 : 1]);

    const dashboard = Number(new URL((await world.call('dashboard')).url).port);
    expect(listeningPorts(world)).toEqual([dashboard]);
    for (const path of ['/', '/json/version', '/metrics']) expect(await statusAt(dashboard, path)).toBe(401);
    if (!isFullRun) return;

    // The same listing does find a debugging port, once one has been asked for.
    const port = Number(new URL((await world.surf(['cdp', 'start', '--json'])).json.url).port);
    expect(listeningPorts(world)).toContain(port);
    expect(await statusAt(port, '/json/version')).toBe(200);
  },
);

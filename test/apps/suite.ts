import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { startRelay } from '../support/relay.ts';
import { startWorld, type World } from '../support/world.ts';
import { apps, startApp, type AppName, type RunningApp } from './apps.ts';
import { whyNotInstallable } from './install.ts';
import { scenarios, type Scenario } from './scenarios.ts';
import { addressOf } from './servers.ts';

const INSTALL_TIMEOUT_MS = 15 * 60_000;
const ASK_TIMEOUT_SECONDS = 180;
const TEST_TIMEOUT_MS = (ASK_TIMEOUT_SECONDS + 60) * 1000;

/** A round that gets no answer would wait two minutes for one. Those that get one run with the default. */
const SHORT_GRACE = { SURF_SENTINEL_GRACE_SECONDS: '5' };

type Case = [title: string, scenario: Scenario, layout?: object];

/** Selectors such as a user would write, which match the thinking too. They must take no check away. */
const casesWith = (layout: object): Case[] =>
  (['rehearsed sentinel', 'ends in its thoughts'] as const).map((title) => [
    `${title}, with selectors`,
    scenarios[title],
    layout,
  ]);

const withSelectors: Partial<Record<AppName, Case[]>> = {
  gradio: casesWith({
    answer: '[data-testid="bot"] .prose',
    copy: '.message-buttons-left [aria-label="Copy message"]',
  }),
  streamlit: casesWith({ answer: '[aria-label$="assistant"] [data-testid="stMarkdownContainer"]' }),
};

/** Declares a test of `surf ask` for each of these apps and each scenario. One engine serves them all. */
export function testApps(names: AppName[]): void {
  let starting: Promise<World> | undefined;
  afterAll(async () => (await starting)?.stop());

  describe.for(names)('%s', (name) => {
    const skipReason = whyNotInstallable(apps[name]);
    let world: World;
    let app: RunningApp;

    beforeAll(async () => {
      if (skipReason) return;
      world = await (starting ??= startWorld({ times: {}, pristine: true }));
      app = await startApp(name);
      return app.stop;
    }, INSTALL_TIMEOUT_MS);

    const cases = Object.entries<Scenario>(scenarios).map(([title, scenario]): Case => [title, scenario]);
    test.concurrent.for([...cases, ...(withSelectors[name] ?? [])])(
      '%s',
      { timeout: TEST_TIMEOUT_MS },
      async ([, scenario, layout], { expect, skip, onTestFinished }) => {
        skip(!!skipReason, skipReason);
        skip(scenario === scenarios['late first token'] && !isFullRun, 'It takes over a minute.');
        // An origin of its own, since tabs on one origin share its storage and its six connections.
        const relay = await startRelay(() => app.port);
        onTestFinished(relay.close);
        const site = `${name}-${scenario.word}${layout ? '-known' : ''}`;
        mkdirSync(world.paths.sites, { recursive: true });
        writeFileSync(
          join(world.paths.sites, `${site}.json`),
          JSON.stringify({ newChatUrl: addressOf(relay), layout }),
        );
        const prompt = `Explain Bloom filters (${scenario.word}${layout ? ', known' : ''}).`;

        const { code, stdout, stderr } = await world.surf(
          ['ask', prompt, '--provider', site, '--label', site, '--timeout', `${ASK_TIMEOUT_SECONDS}s`],
          { env: scenario.answer ? {} : SHORT_GRACE },
        );

        const [round] = (await world.call('rounds', { label: site })).rounds;
        const steps = (await world.timeline(round.id)).map(({ at, event, detail }) => `${at} ${event} ${detail ?? ''}`);
        const account = `${stderr}${steps.join('\n')}\n`;
        const received = app.model.ledger.filter((entry) => entry.prompt.startsWith(prompt));
        expect(received, account).toHaveLength(1);
        if (scenario.answer) {
          expect({ code, state: round.state, stdout }, account).toEqual({
            code: 0,
            state: 'captured',
            stdout: `${scenario.answer(received[0]!.sentinel)}\n`,
          });
        } else {
          expect(['failed', 'needs_human'], account).toContain(round.state);
          expect(code, account).toBeGreaterThan(0);
          expect(stdout, account).toBe('');
        }
      },
    );
  });
}

import { errorOf, SurfError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { enqueue } from '../../client/enqueue.ts';
import { awaitJob, type JobOutcome } from '../../client/wait.ts';
import { parseDuration } from '../../contract/duration.ts';
import type { UpdateOf } from '../../contract/index.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import type { BrowserName } from '../../contract/setup/browser-names.ts';
import { installText } from '../../contract/setup/install.ts';
import { waitingText } from '../../contract/text.ts';
import { neverConnected } from '../../engine/profile-choice.ts';
import { mayBeProfileOf } from '../../home/browsers.ts';
import type { LocalCall, LocalHandler } from '../handler.ts';
import { install, reloadExtension } from './extension/install.ts';
import { packaged } from '../../home/extension-package.ts';

type Call = LocalCall<UpdateOf<'setup'>>;

const TEST_PROMPT = 'Say hello in one short sentence.';
const CHECK_EVERY_MS = 300;

/** Waits until the browser has loaded this version's extension, and returns the name of its profile. */
async function awaitExtension(call: Call, browser: BrowserName | 'all', timeoutMs: number): Promise<string> {
  const { client, signal } = call;
  const connected = async () =>
    (await client.call('review-links', {}, { signal })).loaded.filter(
      ({ profile }) => browser === 'all' || mayBeProfileOf(browser, profile),
    );
  const loaded = await poll(connected, { timeoutMs, intervalMs: CHECK_EVERY_MS, until: (all) => all.length, signal });
  const chosen = loaded.find(({ profile }) => profile === client.configuration.settings.profile) ?? loaded.at(-1);
  if (!chosen) throw neverConnected(client.paths);
  if (chosen.build !== packaged().version_name)
    await reloadExtension({ profile: chosen.profile }, { ...call, update() {} });
  return chosen.profile;
}

/** Runs a script in a background tab of the profile, and returns the browser's name and version. */
async function reachBrowser({ client, signal }: Call, profile: string): Promise<string> {
  const { links } = await client.call('reach-browser', {}, { signal });
  const { outcome } = links.find((link) => link.profile === profile)!;
  if ('product' in outcome) return outcome.product;
  throw new SurfError('browser_unreachable', outcome.message, { hint: outcome.hint });
}

/** Sends the test prompt, and waits for its answer. If the site wants a person, its tab is brought to the front. */
async function askSite(call: Call, provider: string, profile: string, timeout: string | number): Promise<JobOutcome> {
  const { client, signal, update } = call;
  const caller = { client, signal, folder: process.cwd() };
  const { id } = await enqueue('ask', { prompt: TEST_PROMPT, provider, profile }, caller);
  update({ say: `Asking ${provider}, as round ${id}: ${TEST_PROMPT}` });
  let told: string | undefined;
  const tellOfWait = ({ state, waiting }: RoundView): void => {
    if (state !== 'needs_human' || !waiting || waiting.code === told) return;
    told = waiting.code;
    update({ say: `${waitingText(waiting)} The round goes on when you have seen to that in the browser.` });
    // The message stands even if the tab cannot be shown.
    client.call('login', { provider, profile }, { signal }).catch(() => {});
  };
  const round = await awaitJob('result', { id, wait: true, patient: true, timeout }, caller, tellOfWait);
  if (!round.error) await client.markCollected(id);
  return round;
}

/** `install`, and then, if asked, a wait for the extension and a round trip to the browser and the site. */
export const setup: LocalHandler<'setup'> = async ({ wait, provider, timeout, ...input }, call) => {
  const { client, signal, update } = call;
  const isGuided = wait || provider !== undefined;
  // A missing Redis or a misspelt site is reported before anything has changed.
  if (isGuided) {
    const names = (await client.call('providers', {}, { signal })).providers.map(({ name }) => name);
    if (provider !== undefined && !names.includes(provider))
      throw new SurfError('unknown_provider', `There is no site "${provider}". The sites are: ${names.join(', ')}.`);
  }
  const installation = await install(input, { ...call, update() {} });
  if (!isGuided) return { ...installation, profile: null, round: null };

  update({ say: `${installText(installation)}\n\nWaiting for the extension. Ctrl-C stops waiting.` });
  const profile = await awaitExtension(call, input.browser ?? 'all', parseDuration(timeout));
  update({ say: `${await reachBrowser(call, profile)} is connected, as the profile ${profile}.` });
  if (provider === undefined) return { ...installation, profile, round: null };

  const { id, response, error } = await askSite(call, provider, profile, timeout);
  if (error) throw errorOf(error);
  return { ...installation, profile, round: { id: id!, provider, response: response! } };
};

import { RETURN_MS, type Connected } from '../../browser/links/extension/extensions.ts';
import { SurfError } from '../../base/errors.ts';
import { extensionProfiles, isInstalled } from '../../home/extension.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { announcePresence } from '../../engine/fleet.ts';
import { awaitFirstExtension, soleProfile } from '../../engine/profile-choice.ts';

const RELOAD_TIMEOUT_MS = 20_000;

async function extensionOf(call: Call, named: string | undefined): Promise<Connected> {
  if (!isInstalled(call.paths)) throw new SurfError('extension_missing', 'The extension has not been set up.');
  await awaitFirstExtension(call);
  const known = extensionProfiles(call.paths);
  const profile = named ?? known.find((name) => name === call.settings.profile) ?? soleProfile(known)!;
  if (known.includes(profile)) return call.hub.extensions.link(profile, RETURN_MS);
  throw new SurfError('unknown_profile', `No extension has the profile "${profile}". They are: ${known.join(', ')}.`, {
    hint: 'Name one of those with --profile.',
  });
}

const swlogs: Handler<'swlogs'> = async ({ profile }, call) => (await extensionOf(call, profile)).ask('Surf.logs', {});

const restartExtension: Handler<'restart-extension'> = async (input, call) => {
  const { extensions } = call.hub;
  const old = await extensionOf(call, input.profile);
  const { profile } = old;
  old.cdp.tell('Surf.reload');
  const returned = (): Connected | undefined =>
    extensions.connected.find((link) => link.profile === profile && link !== old);
  await extensions.until(() => !!returned(), RELOAD_TIMEOUT_MS);
  const link = returned();
  if (link) return { profile, build: link.build };
  throw new SurfError('browser_unreachable', `The extension of the profile ${profile} did not come back.`, {
    hint: 'In chrome://extensions, turn on Developer mode and surf. See: surf doctor',
  });
};

const reviewLinks: Handler<'review-links'> = async (_, call) => {
  const { extensions } = call.hub;
  if (!isInstalled(call.paths)) for (const link of extensions.connected) link.close();
  await announcePresence(call, call.hub);
  return { loaded: extensions.connected.map(({ profile, build }) => ({ profile, build })) };
};

export const extensionHandlers = { swlogs, 'restart-extension': restartExtension, 'review-links': reviewLinks };

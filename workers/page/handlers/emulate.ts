import { devices } from 'playwright-core';
import { emulationOf, NOTHING_EMULATED } from '../../../src/browser/sessions/inspect/emulation.ts';
import { misuse, SurfError } from '../../../src/base/errors.ts';
import type { emulateCommands, EmulationView } from '../../../src/contract/page/emulate.ts';
import type { PageHandlers } from '../page-call.ts';

const NO_DEVICE = { device: null, viewport: null, user_agent: null, touch: false };

const normalize = (name: string): string => name.toLowerCase().replaceAll(/[\s()_-]/g, '');
const portraitDevices = (): string[] => Object.keys(devices).filter((name) => !name.endsWith(' landscape'));

function deviceNamed(given: string): Partial<EmulationView> {
  if (given === 'reset') return NO_DEVICE;
  const device = Object.keys(devices).find((name) => normalize(name) === normalize(given));
  if (!device) {
    const near = portraitDevices().filter((name) => normalize(name).includes(normalize(given)));
    const offer = near.length > 0 ? ` There are: ${near.slice(0, 10).join(', ')}.` : '';
    throw new SurfError('bad_usage', `There is no device "${given}".${offer}`, {
      hint: 'See: surf emulate.device --list',
    });
  }
  const { viewport, deviceScaleFactor: scale, isMobile: mobile, userAgent, hasTouch } = devices[device]!;
  return { device, viewport: { ...viewport, scale, mobile }, user_agent: userAgent, touch: hasTouch };
}

export const emulateHandlers: PageHandlers<typeof emulateCommands> = {
  async 'emulate.device'({ device, list }, { tab }) {
    if (list) return { ...emulationOf(tab).state, devices: portraitDevices() };
    if (device === undefined) throw misuse('emulate.device', 'Name a device, or give --list.');
    return emulationOf(tab).change(deviceNamed(device));
  },

  'emulate.viewport': ({ width, height, scale, mobile }, { tab }) =>
    emulationOf(tab).change({ ...NO_DEVICE, viewport: { width, height, scale, mobile }, touch: mobile }),

  async 'emulate.touch'({ enable, disable }, { tab }) {
    if (enable && disable) throw misuse('emulate.touch', 'Give --enable or --disable, not both.');
    return emulationOf(tab).change({ touch: !disable });
  },

  'emulate.network': ({ preset }, { tab }) => emulationOf(tab).change({ network: preset === 'reset' ? null : preset }),
  'emulate.cpu': ({ rate }, { tab }) => emulationOf(tab).change({ cpu: rate }),

  async 'emulate.geo'({ lat: latitude, lon: longitude, accuracy, clear }, { tab, page }) {
    const geo = latitude === undefined || longitude === undefined ? null : { latitude, longitude, accuracy };
    if (clear === !!geo) throw misuse('emulate.geo', 'Give both --lat and --lon, or else --clear.');
    const state = await emulationOf(tab).change({ geo });
    const permission = "navigator.permissions?.query({ name: 'geolocation' }).then(({ state }) => state)";
    return { ...state, permitted: (await page.evaluate(permission)) === 'granted' };
  },

  'emulate.reset': (_, { tab }) => emulationOf(tab).change(NOTHING_EMULATED),

  async zoom({ level }, { tab }) {
    const { zoom } = level === undefined ? emulationOf(tab).state : await emulationOf(tab).change({ zoom: level });
    return { zoom };
  },
};

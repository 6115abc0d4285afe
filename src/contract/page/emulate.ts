import { z } from 'zod';
import { between, plainText, toggle, wholeNumber } from '../fields.ts';
import { definePageCommand, inspectTraits } from './define.ts';

const networks = ['offline', 'slow-3g', 'fast-3g', '4g'] as const;

const emulated = z.object({
  device: z.string().nullable(),
  viewport: z.object({ width: z.number(), height: z.number(), scale: z.number(), mobile: z.boolean() }).nullable(),
  user_agent: z.string().nullable(),
  touch: z.boolean(),
  zoom: z.number(),
  network: z.enum(networks).nullable(),
  cpu: z.number(),
  geo: z.object({ latitude: z.number(), longitude: z.number(), accuracy: z.number() }).nullable(),
});

export type EmulationView = z.output<typeof emulated>;

const percent = (zoom: number): string => `${Math.round(zoom * 100)}%`;

function emulatedText({ device, viewport, touch, zoom, network, cpu, geo }: EmulationView): string {
  const parts = [
    device,
    viewport && `${viewport.width}x${viewport.height} at ${viewport.scale}x${viewport.mobile ? ' (mobile)' : ''}`,
    touch && 'touch',
    zoom !== 1 && `zoom ${percent(zoom)}`,
    network && `network ${network}`,
    cpu !== 1 && `a processor ${cpu}x slower`,
    geo && `the place ${geo.latitude}, ${geo.longitude}`,
  ];
  return `Emulating ${parts.filter(Boolean).join(', ') || 'nothing'}.`;
}

const pixels = (description: string) => wholeNumber('PX', description).min(1).max(10_000);

const setting = { ...inspectTraits.idempotent, ignoresFrame: true } as const;
const emulating = { ...setting, output: emulated, text: emulatedText };

export const emulateCommands = {
  'emulate.device': definePageCommand({
    summary: "Give a tab a device's screen, touch and user agent.",
    example: 'surf emulate.device "iPhone 14"',
    positionals: ['device'],
    ...setting,
    onlyReads: ({ list }) => list,
    fields: { device: plainText('DEVICE', 'Its name, or reset').optional(), list: toggle('List the devices') },
    output: emulated.extend({ devices: z.array(z.string()).optional() }),
    text: (output) => output.devices?.join('\n') ?? emulatedText(output),
  }),
  'emulate.viewport': definePageCommand({
    summary: "Give a tab's page a size, and leave its window alone.",
    example: 'surf emulate.viewport --width 1280 --height 720',
    ...emulating,
    fields: {
      width: pixels("The page's width"),
      height: pixels("The page's height"),
      scale: between(0.1, 10, 'N', 'Device pixels to one of those').default(1),
      mobile: toggle('Lay the page out as a phone does, with touch'),
    },
  }),
  'emulate.touch': definePageCommand({
    summary: 'Tell a page that it has a touch screen.',
    example: 'surf emulate.touch --enable',
    ...emulating,
    fields: { enable: toggle('Turn it on, which is the default'), disable: toggle('Turn it off') },
  }),
  'emulate.network': definePageCommand({
    summary: "Slow a tab's network, or take it offline.",
    example: 'surf emulate.network slow-3g',
    positionals: ['preset'],
    ...emulating,
    fields: { preset: z.enum([...networks, 'reset']).describe(`${networks.join(', ')} or reset`) },
  }),
  'emulate.cpu': definePageCommand({
    summary: "Slow a tab's scripts.",
    example: 'surf emulate.cpu 4',
    positionals: ['rate'],
    ...emulating,
    fields: { rate: between(1, 20, 'RATE', 'How many times slower; 1 is full speed') },
  }),
  'emulate.geo': definePageCommand({
    summary: 'Give a tab a place on Earth.',
    example: 'surf emulate.geo --lat 37.7749 --lon -122.4194',
    ...setting,
    fields: {
      lat: between(-90, 90, 'DEGREES', 'The latitude').optional(),
      lon: between(-180, 180, 'DEGREES', 'The longitude').optional(),
      accuracy: between(0, 1_000_000, 'METRES', 'How exact it is').default(100),
      clear: toggle('Stop'),
    },
    output: emulated.extend({ permitted: z.boolean().describe('Whether the site may ask where it is') }),
    text: (output) =>
      emulatedText(output) +
      (output.geo && !output.permitted ? ' The site sees it once you allow its location in the browser.' : ''),
  }),
  'emulate.reset': definePageCommand({
    aliases: ['unemulate'],
    summary: "End all of a tab's emulation, and its zoom.",
    example: 'surf emulate.reset',
    ...emulating,
  }),
  zoom: definePageCommand({
    summary: "Show or set a tab's zoom.",
    example: 'surf zoom 1.5',
    positionals: ['level'],
    ...setting,
    onlyReads: ({ level }) => level === undefined,
    fields: { level: between(0.25, 5, 'LEVEL', '1 is 100%').optional() },
    output: z.object({ zoom: z.number() }),
    text: ({ zoom }) => `Zoom ${percent(zoom)}`,
  }),
};

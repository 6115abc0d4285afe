import { isDeepStrictEqual } from 'node:util';
import type { EmulationView } from '../../../contract/page/emulate.ts';
import { perTab, type CommandTab } from '../command-tab.ts';
import { UNTHROTTLED } from '../../links/cdp-client.ts';

type Viewport = NonNullable<EmulationView['viewport']>;

const bytesPerSecond = (kilobits: number): number => (kilobits * 1000) / 8;
const link = (latency: number, down: number, up: number) => ({
  offline: false,
  latency,
  downloadThroughput: bytesPerSecond(down),
  uploadThroughput: bytesPerSecond(up),
});

/** The network presets, as in Chrome's DevTools. */
const networks = {
  offline: { ...UNTHROTTLED, offline: true },
  'slow-3g': link(2000, 400, 400),
  'fast-3g': link(562.5, 1440, 675),
  '4g': link(165, 8100, 1350),
};

export const NOTHING_EMULATED: EmulationView = {
  device: null,
  viewport: null,
  user_agent: null,
  touch: false,
  zoom: 1,
  network: null,
  cpu: 1,
  geo: null,
};

/** One tab's emulation settings. Chrome drops all of them when our session ends. */
class Emulation {
  state = NOTHING_EMULATED;
  /** The size that the tab had before we changed it. */
  private natural: Viewport | undefined;
  private locatedOrigin: string | undefined;

  constructor(private readonly tab: CommandTab) {}

  get isOn(): boolean {
    return !isDeepStrictEqual(this.state, NOTHING_EMULATED);
  }

  async change(changes: Partial<EmulationView>): Promise<EmulationView> {
    const { tab } = this;
    const next = { ...this.state, ...changes };
    const differs = (...names: (keyof EmulationView)[]): boolean =>
      names.some((name) => next[name] !== this.state[name]);
    if (differs('viewport', 'zoom')) await this.resize(next);
    if (differs('user_agent')) await tab.send('Emulation.setUserAgentOverride', { userAgent: next.user_agent ?? '' });
    if (differs('touch')) await tab.send('Emulation.setTouchEmulationEnabled', { enabled: next.touch });
    if (differs('cpu')) await tab.send('Emulation.setCPUThrottlingRate', { rate: next.cpu });
    if (differs('network'))
      await tab.send('Network.emulateNetworkConditions', next.network ? networks[next.network] : UNTHROTTLED);
    if (differs('geo')) await this.locate(next.geo);
    this.state = next;
    if (tab.memory.isEmulated !== this.isOn) await tab.remember({ isEmulated: this.isOn });
    return next;
  }

  /** Sets the viewport. Zoom is fewer, larger pixels, since the browser's own would change all the site's tabs. */
  private async resize({ viewport, zoom }: EmulationView): Promise<void> {
    this.natural ??= await this.measure();
    const { width, height, scale, mobile } = viewport ?? this.natural;
    await this.tab.send('Emulation.setDeviceMetricsOverride', {
      width: Math.round(width / zoom),
      height: Math.round(height / zoom),
      deviceScaleFactor: scale * zoom,
      mobile,
    });
    if (viewport || zoom !== 1) return;
    // A hidden tab keeps the last size that it was given, which is why the natural one was given first.
    await this.tab.send('Emulation.clearDeviceMetricsOverride');
    this.natural = undefined;
  }

  private async measure(): Promise<Viewport> {
    const { zoom = 1 } = (await this.tab.send('Page.getLayoutMetrics')).cssVisualViewport;
    const [width, height, ratio] = await this.tab.page.evaluate<number[]>(
      '[innerWidth, innerHeight, devicePixelRatio]',
    );
    return { width: width! * zoom, height: height! * zoom, scale: ratio! / zoom, mobile: false };
  }

  private async locate(geo: EmulationView['geo']): Promise<void> {
    await this.permit('prompt');
    await (geo
      ? this.tab.send('Emulation.setGeolocationOverride', geo)
      : this.tab.send('Emulation.clearGeolocationOverride'));
    this.locatedOrigin = geo ? URL.parse(this.tab.page.url())?.origin : undefined;
    await this.permit('granted');
  }

  /** Sets the geolocation permission. An extension may not, and the site then asks the user as usual. */
  private async permit(setting: 'granted' | 'prompt'): Promise<void> {
    if (!this.locatedOrigin) return;
    const permission = { permission: { name: 'geolocation' }, setting, origin: this.locatedOrigin };
    await this.tab.send('Browser.setPermission', permission).catch(() => {});
  }
}

export const emulationOf = perTab((tab) => new Emulation(tab));

import { homedir } from 'node:os';
import { basename, extname, join } from 'node:path';
import type { BrowserName } from '../contract/setup/browser-names.ts';

/** Where a browser is on each system. `data` is the folder of its profiles, under the system's folder for such data. */
interface Browser {
  linux?: { programs: string[]; data: string };
  darwin: { app: string; data: string };
  /** `keys` are the registry keys, under `HKCU\Software`, in which it looks for native hosts. */
  windows?: { data: string; keys: string[] };
  /** It runs only once, whatever profile folder it is given, so it cannot be a managed browser. */
  isSingleInstance?: true;
}

const CHROME_KEY = 'Google\\Chrome';

/** The browsers that surf knows, in the order in which it prefers them. */
export const browsers: Record<BrowserName, Browser> = {
  chrome: {
    linux: { programs: ['google-chrome', 'google-chrome-stable'], data: 'google-chrome' },
    darwin: { app: 'Google Chrome', data: 'Google/Chrome' },
    windows: { data: 'Google/Chrome', keys: [CHROME_KEY] },
  },
  chromium: {
    linux: { programs: ['chromium', 'chromium-browser'], data: 'chromium' },
    darwin: { app: 'Chromium', data: 'Chromium' },
    windows: { data: 'Chromium', keys: ['Chromium'] },
  },
  'chrome-beta': {
    linux: { programs: ['google-chrome-beta'], data: 'google-chrome-beta' },
    darwin: { app: 'Google Chrome Beta', data: 'Google/Chrome Beta' },
    windows: { data: 'Google/Chrome Beta', keys: [CHROME_KEY] },
  },
  'chrome-dev': {
    linux: { programs: ['google-chrome-unstable'], data: 'google-chrome-unstable' },
    darwin: { app: 'Google Chrome Dev', data: 'Google/Chrome Dev' },
    windows: { data: 'Google/Chrome Dev', keys: [CHROME_KEY] },
  },
  'chrome-canary': {
    linux: { programs: ['google-chrome-canary'], data: 'google-chrome-canary' },
    darwin: { app: 'Google Chrome Canary', data: 'Google/Chrome Canary' },
    windows: { data: 'Google/Chrome SxS', keys: [CHROME_KEY] },
  },
  brave: {
    linux: { programs: ['brave-browser', 'brave'], data: 'BraveSoftware/Brave-Browser' },
    darwin: { app: 'Brave Browser', data: 'BraveSoftware/Brave-Browser' },
    windows: { data: 'BraveSoftware/Brave-Browser', keys: ['BraveSoftware\\Brave-Browser', CHROME_KEY] },
  },
  edge: {
    linux: { programs: ['microsoft-edge', 'microsoft-edge-stable'], data: 'microsoft-edge' },
    darwin: { app: 'Microsoft Edge', data: 'Microsoft Edge' },
    windows: { data: 'Microsoft/Edge', keys: ['Microsoft\\Edge'] },
  },
  vivaldi: {
    linux: { programs: ['vivaldi', 'vivaldi-stable'], data: 'vivaldi' },
    darwin: { app: 'Vivaldi', data: 'Vivaldi' },
    windows: { data: 'Vivaldi', keys: [CHROME_KEY] },
  },
  arc: { darwin: { app: 'Arc', data: 'Arc/User Data' }, isSingleInstance: true },
};

/** The program inside a macOS application, which has the application's name. Any other path is returned as it is. */
export const programOfApp = (path: string): string =>
  extname(path) === '.app' ? join(path, 'Contents/MacOS', basename(path, '.app')) : path;

/** The names and paths under which a managed browser is sought, best first: Chrome and Chromium, then the others. */
export function browserPrograms(): string[] {
  const { chrome, chromium, ...others } = browsers;
  return [[chrome, chromium], Object.values(others).filter(({ isSingleInstance }) => !isSingleInstance)].flatMap(
    (group) => [
      ...group.flatMap(({ linux }) => linux?.programs ?? []),
      ...['/', homedir()].flatMap((root) =>
        group.map(({ darwin }) => programOfApp(join(root, 'Applications', `${darwin.app}.app`))),
      ),
    ],
  );
}

/** Where a browser keeps its profiles, unless it is started with `--user-data-dir`. Undefined if the system lacks it. */
export function dataFolderOf(name: BrowserName, platform = process.platform): string | undefined {
  const { darwin, linux } = browsers[name];
  if (platform === 'darwin') return join(homedir(), 'Library/Application Support', darwin.data);
  return linux && join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), linux.data);
}

/** Whether a profile's name, which starts with the brand that its browser reports, fits a browser. */
export function mayBeProfileOf(name: BrowserName, profile: string): boolean {
  // These two report no brand of their own.
  const brands = name === 'vivaldi' || name === 'arc' ? ['chrome', 'chromium'] : name.split('-', 1);
  return brands.some((brand) => profile.startsWith(`${brand}-`));
}

import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { ExtensionCalls, ParamsOf } from '../src/contract/extension-protocol.ts';
import { listGroups, moveTab, setGroup, setWindowBounds } from './tab-layout.ts';
import { groupedTabs, leaveGroup } from './group.ts';
import { bookmarkAndHistoryCalls } from './bookmarks-and-history.ts';
import { messageOf, readLog } from './log.ts';
import { setLocationPermission } from './permissions.ts';
import { beginRun, keepRunIdForReload, ownRunId, profileId, storedTabs } from './storage.ts';
import type { Call } from './port.ts';
import type { Sessions } from './sessions.ts';
import { activateTarget, cdpError, closeTarget, createTarget, findTarget, listTargets } from './targets.ts';

export type EngineState = ParamsOf<'Surf.show'>;
type OwnCalls = {
  [Name in keyof ExtensionCalls]: (params: ParamsOf<Name>) => Promise<ReturnType<ExtensionCalls[Name]> | void>;
};
/** The part of CDP that the extension answers for the browser as a whole. A result has only the fields that the engine reads. */
type BrowserCalls = {
  [Name in keyof ProtocolMapping.Commands]?: (
    params: NonNullable<ProtocolMapping.Commands[Name]['paramsType'][0]>,
  ) => Promise<object | void>;
};

/** How long a reload waits, so that its reply is sent first. */
const RELOAD_DELAY_MS = 20;

function browserName(): string {
  const { brands } = (navigator as Navigator & { userAgentData: { brands: { brand: string }[] } }).userAgentData;
  const names = brands.map(({ brand }) => brand.toLowerCase()).join();
  return /brave|edge|chrome/.exec(names)?.[0] ?? 'chromium';
}

function passesFilter(type: string, filter: Protocol.Target.TargetFilter): boolean {
  const first = filter.find((entry) => (entry.type ?? type) === type);
  return !!first && !first.exclude;
}

function errorOf(error: unknown): object {
  const message = messageOf(error);
  return message.startsWith('{') ? (JSON.parse(message) as object) : { code: -32_000, message };
}

/** Answers the engine as a browser's own debugging port would, as far as the engine needs. */
export function callHandler(sessions: Sessions, show: (engineState: EngineState) => void) {
  const own: OwnCalls = {
    'Surf.identify': async ({ run: named, renew }) => {
      const run = named || (await ownRunId());
      await beginRun(run);
      const build = chrome.runtime.getManifest().version_name!;
      return { id: await profileId(renew), browser: browserName(), build, run };
    },
    'Surf.show': async (engineState) => show(engineState),
    'Surf.idleTabs': async () => {
      const idle = (await groupedTabs()).filter((tabId) => !sessions.attachedTabs.includes(tabId));
      return { targetInfos: (await listTargets()).filter(({ tabId }) => idle.includes(tabId)) };
    },
    'Surf.ungroup': async ({ targetId }) => {
      await leaveGroup((await findTarget(targetId)).tabId);
    },
    'Surf.resume': async () => {
      const cancelled = await storedTabs('cancelled');
      for (const tabId of cancelled) await sessions.giveBack(tabId);
      return { tabs: cancelled.length };
    },
    'Surf.setGroup': setGroup,
    'Surf.groups': listGroups,
    'Surf.moveTab': moveTab,
    ...bookmarkAndHistoryCalls,
    'Surf.logs': async () => ({ lines: await readLog() }),
    'Surf.reload': async () => {
      await keepRunIdForReload();
      setTimeout(() => chrome.runtime.reload(), RELOAD_DELAY_MS);
    },
  };
  const browser: BrowserCalls = {
    'Browser.getVersion': async () => ({
      protocolVersion: '1.3',
      product: /\w*Chrome\/\S+/.exec(navigator.userAgent)![0],
      revision: '',
      userAgent: navigator.userAgent,
    }),
    'Browser.getWindowForTarget': async ({ targetId }) => {
      const { id, left, top, width, height, state } = await chrome.windows.get((await findTarget(targetId!)).windowId);
      return { windowId: id, bounds: { left, top, width, height, windowState: state } };
    },
    // The engine cancels only a download that has failed. For that `cancel` does nothing, and `erase` removes its part.
    'Browser.cancelDownload': ({ guid }) => chrome.downloads.erase({ id: Number(guid) }).then(() => {}),
    'Browser.setWindowBounds': setWindowBounds,
    'Target.getTargets': async ({ filter = [{ type: 'page' }] }) => {
      const types = (['page', 'tab'] as const).filter((type) => passesFilter(type, filter));
      return { targetInfos: (await Promise.all(types.map(listTargets))).flat() };
    },
    'Target.getTargetInfo': async ({ targetId }) => ({ targetInfo: await findTarget(targetId!) }),
    'Target.createTarget': createTarget,
    'Target.closeTarget': ({ targetId }) => closeTarget(targetId),
    'Target.activateTarget': ({ targetId }) => activateTarget(targetId),
    'Target.attachToTarget': ({ targetId }) => sessions.attach(targetId),
    'Target.detachFromTarget': ({ sessionId }) => sessions.detach(sessionId!),
  };
  const calls: Record<string, (params: never) => Promise<object | void>> = { ...own, ...browser };

  async function perform({ method, params = {}, sessionId }: Call): Promise<object | void> {
    if (method === 'Browser.setPermission' && chrome.contentSettings) return setLocationPermission(params as never);
    if (sessionId) return sessions.send(sessionId, method, params);
    if (!Object.hasOwn(calls, method)) throw cdpError(-32_601, `'${method}' wasn't found`);
    return calls[method]!(params as never);
  }

  return (call: Call, reply: (message: object) => void): void => {
    perform(call).then(
      (result = {}) => reply({ id: call.id, result }),
      (error: unknown) => reply({ id: call.id, error: errorOf(error) }),
    );
  };
}

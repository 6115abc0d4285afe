import { POPUP_OPEN } from '../src/contract/extension-protocol.ts';
import { callHandler, type EngineState } from './calls.ts';
import { reportDownloads } from './downloads.ts';
import { groupedTabs } from './group.ts';
import { log, messageOf } from './log.ts';
import { storedTabs } from './storage.ts';
import { clearLocationPermissions } from './permissions.ts';
import { EnginePort } from './port.ts';
import { Sessions } from './sessions.ts';
import { listTargets } from './targets.ts';
import type { TabView, PopupView, PopupRequest } from './popup-protocol.ts';

/** The period of the alarm that restarts this service worker: once stopped, it starts again only for an event. */
const WAKE_EVERY_MINUTES = 5 / 60;

let engineState: EngineState = { profile: '', rounds: [] };
const sessions = new Sessions((event) => port.send(event));
const port: EnginePort = new EnginePort(
  callHandler(sessions, (latest) => (engineState = latest)),
  () => {
    engineState = { ...engineState, rounds: [] };
    void sessions.detachAll();
    clearLocationPermissions();
  },
);

function connection(): PopupView['connection'] {
  if (port.isConnected) return { state: 'connected', profile: engineState.profile };
  return port.trouble ? { state: 'broken', why: port.trouble } : { state: 'stopped' };
}

async function view(): Promise<PopupView> {
  const [targets, grouped, taken, [active]] = await Promise.all([
    listTargets(),
    groupedTabs(),
    storedTabs('taken'),
    chrome.tabs.query({ active: true, lastFocusedWindow: true }),
  ]);
  const driven = [...grouped, ...sessions.attachedTabs];
  const tabs = targets.map(({ tabId: id, targetId, title }): TabView => {
    const round = engineState.rounds.find((one) => one.targetId === targetId);
    return { id, title, round, use: taken.includes(id) ? 'taken' : round || driven.includes(id) ? 'driven' : 'none' };
  });
  return {
    connection: connection(),
    current: tabs.find(({ id }) => id === active?.id),
    tabs: tabs.filter(({ use }) => use !== 'none'),
  };
}

async function answerPopup(request: PopupRequest): Promise<PopupView> {
  port.send({ method: POPUP_OPEN });
  if (request.action === 'take') await sessions.takeBack(request.tabId);
  if (request.action === 'return') await sessions.giveBack(request.tabId);
  return view();
}

chrome.runtime.onMessage.addListener((request: PopupRequest, _, respond) => {
  void answerPopup(request).then(respond);
  return true;
});
reportDownloads(
  (event) => port.send(event),
  () => sessions.attachedTabs,
);
chrome.runtime.onStartup.addListener(() => port.open());
chrome.alarms.onAlarm.addListener(() => port.open());
addEventListener('error', ({ message }) => log('error', message));
addEventListener('unhandledrejection', ({ reason }) => log('error', messageOf(reason)));

log('info', `Started ${chrome.runtime.getManifest().version_name}.`);
void chrome.alarms.create('wake', { periodInMinutes: WAKE_EVERY_MINUTES });
void sessions.detachAll();
clearLocationPermissions();
port.open();

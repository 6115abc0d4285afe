import { POPUP_OPEN } from '../src/contract/extension-protocol.ts';
import { answerer, type Shown } from './calls.ts';
import { groupedTabs } from './group.ts';
import { log, messageOf } from './log.ts';
import { recall, remember } from './memory.ts';
import { EnginePort } from './port.ts';
import { Sessions } from './sessions.ts';
import { listTargets } from './targets.ts';
import type { TabView, View, Wish } from './view.ts';

/** A worker that has been stopped starts again only for an event. */
const WAKE_EVERY_MINUTES = 5 / 60;

let shown: Shown = { profile: '', rounds: [] };
const sessions = new Sessions((event) => port.send(event));
const port: EnginePort = new EnginePort(
  answerer(sessions, (latest) => (shown = latest)),
  () => {
    shown = { ...shown, rounds: [] };
    void sessions.detachAll();
  },
);

function connection(): View['connection'] {
  if (port.isHeard) return { state: 'connected', profile: shown.profile };
  return port.trouble ? { state: 'broken', why: port.trouble } : { state: 'stopped' };
}

async function view(): Promise<View> {
  const [targets, grouped, taken, [active]] = await Promise.all([
    listTargets(),
    groupedTabs(),
    recall('taken'),
    chrome.tabs.query({ active: true, lastFocusedWindow: true }),
  ]);
  const driven = [...grouped, ...sessions.attachedTabs];
  const tabs = targets.map(({ tabId: id, targetId, title }): TabView => {
    const round = shown.rounds.find((one) => one.targetId === targetId);
    return { id, title, round, use: taken.includes(id) ? 'taken' : round || driven.includes(id) ? 'driven' : 'none' };
  });
  return {
    connection: connection(),
    current: tabs.find(({ id }) => id === active?.id),
    tabs: tabs.filter(({ use }) => use !== 'none'),
  };
}

async function grant(wish: Wish): Promise<View> {
  port.send({ method: POPUP_OPEN });
  if (wish.action === 'take') await sessions.takeBack(wish.tabId);
  if (wish.action === 'return') await remember('taken', wish.tabId, false);
  return view();
}

chrome.runtime.onMessage.addListener((wish: Wish, _, respond) => {
  void grant(wish).then(respond);
  return true;
});
chrome.runtime.onStartup.addListener(() => port.open());
chrome.alarms.onAlarm.addListener(() => port.open());
addEventListener('error', ({ message }) => log('error', message));
addEventListener('unhandledrejection', ({ reason }) => log('error', messageOf(reason)));

log('info', `Started ${chrome.runtime.getManifest().version_name}.`);
void chrome.alarms.create('wake', { periodInMinutes: WAKE_EVERY_MINUTES });
void sessions.detachAll();
port.open();

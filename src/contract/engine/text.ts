import type { EngineView } from '../rounds/views.ts';
import { counts, fields, oneLine, table } from '../text.ts';

export function engineText(view: EngineView): string {
  const { redis, browser } = view;
  return fields({
    engine: `${view.version}, ${view.healthy ? 'taking jobs' : 'NOT taking jobs (see: surf doctor)'}`,
    home: view.home,
    supervisor: view.supervisor.pid,
    daemon: view.daemon.pid,
    workers: view.workers.map(({ pid }) => pid).join(', '),
    redis: `${redis.pid ?? 'external'}${redis.connected ? '' : ', not answering'}`,
    browser: `${browser.kind}${browser.pid ? ` (${browser.pid})` : ''}, ${browser.connected ? 'connected' : 'not connected'}`,
    rounds: counts(Object.fromEntries(Object.entries(view.rounds).filter(([, count]) => count > 0))) || 'none',
    ...Object.fromEntries(view.owed_files.map(({ id, reason }, at) => [`owed ${at + 1}`, `${id}: ${oneLine(reason)}`])),
  });
}

export const checksText = (all: { ok: boolean; name: string; detail: string; fix?: string }[]): string =>
  table(
    all.flatMap(({ ok, name, detail, fix }) => [[ok ? 'ok' : 'FAIL', name, detail], ...(fix ? [['', '', fix]] : [])]),
  );

export const loginText = ({ url, profile, visible }: { url: string; profile: string; visible: boolean }): string =>
  `${url} is open in the profile ${profile}${visible ? '. Sign in there' : ', which has no screen. Sign in through the dashboard'}; parked rounds then go on by themselves.`;

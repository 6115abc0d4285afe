import { setTimeout as sleep } from 'node:timers/promises';
import type { recordingCommands } from '../../../src/contract/page/recording.ts';
import { Recording } from '../../../src/playbooks/recording.ts';
import type { PageHandlers } from '../page-call.ts';
import { Capture, redactedMark } from '../recording/capture.ts';
import { findTarget } from './find-target.ts';
import { draftOfRecent } from '../recording/recent.ts';

export const recordingHandlers: PageHandlers<typeof recordingCommands> = {
  'element.find': findTarget,

  async 'page.record'({ action, id, hold_ms, label = '' }, call) {
    const { tab, signal, task } = call;
    if (action === 'end') {
      await Capture.running(id)?.end();
      return { capture: 'ended' };
    }
    if (action === 'mark') return { capture: 'running', label: await redactedMark(id, tab, label) };
    const capture = task.recording?.id === id ? Capture.of(new Recording(task.recording, id), call) : undefined;
    await capture?.ready;
    if (!capture || hold_ms === 0) return { capture: capture ? 'running' : 'ended' };
    const until = AbortSignal.any([signal, capture.ended]);
    const isOverdue = await sleep(hold_ms, true, { signal: until }).catch(() => false);
    if (isOverdue) await capture.end();
    return { capture: isOverdue ? 'overdue' : tab.ended.aborted ? 'cut' : 'ended' };
  },

  'page.recent': async ({ since_ms }, call) => draftOfRecent(call, since_ms),
};

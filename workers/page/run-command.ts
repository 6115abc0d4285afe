import { errors } from 'playwright-core';
import type { CommandTab } from '../../src/browser/sessions/command-tab.ts';
import { downloadsOf } from '../../src/browser/sessions/downloads.ts';
import { markerOf } from '../../src/browser/sessions/inspect/marker.ts';
import { ONLY_READS_NOW, OPENED_TAB, type PageTask } from '../../src/engine/tabs/page-task.ts';
import { isBetweenDocuments } from './run-action.ts';
import { reportLostOverrides } from './lost-overrides.ts';
import type { PageCall } from './page-call.ts';
import { whileRecording } from './recording/index.ts';
import { withoutSubstituteWrites } from './substitute.ts';
import { pageHandlers } from './handlers/index.ts';
import { failureOf, messageOf, SurfError } from '../../src/base/errors.ts';
import { dialogText } from '../../src/contract/page/action.ts';
import { effectOf, type PageCommand } from '../../src/contract/page/define.ts';
import type { TargetInput } from '../../src/contract/tabs/fields.ts';
import { onPageCommands, type OnPageCommandName } from '../../src/contract/page/index.ts';
import { redactUrl } from '../../src/base/secrets/redact.ts';
import { TimeoutError } from '../../src/base/time.ts';
import { interruptersOf, type Connections } from './connections.ts';

/** Delays that let a handler's own timeout or report of a dialog come first, since it says more than ours. */
const TIMEOUT_GRACE_MS = 1500;
const DIALOG_GRACE_MS = 100;
const MAX_TIMER_MS = 2 ** 31 - 1;

type Channel = Pick<PageCall<unknown>, 'signal' | 'update' | 'warn'>;

function dialogOpen(tab: CommandTab): SurfError {
  return new SurfError('dialog_open', dialogText(tab.dialog!), { details: { dialog: tab.dialog } });
}

function unresponsive({ tabId }: PageTask, ms: number, mayHaveActed: boolean): SurfError {
  const doubt = mayHaveActed ? ' What was asked may yet take effect; it is not tried again.' : '';
  return new SurfError('page_unresponsive', `Tab ${tabId} did not answer within ${ms / 1000} s.${doubt}`, {
    hint: `Allow more with --timeout MS, or leave the page: surf go URL --tab-id ${tabId}`,
    details: { tab_id: tabId },
  });
}

const lostTab = (): SurfError =>
  new SurfError('outcome_unknown', 'The tab crashed or was let go of. The outcome is unknown.');

const takenByRound = ({ tabId, command }: PageTask): SurfError =>
  new SurfError('tab_busy', `A round took tab ${tabId} while ${command} ran.`, {
    hint: 'It may have taken effect in part. Look at the page once the round has ended.',
    details: { tab_id: tabId, may_have_acted: true },
  });

function toSurfError(error: unknown, mayHaveActed: boolean): unknown {
  if (failureOf(error).code !== 'internal') return error;
  const [cause = ''] = messageOf(error)
    .replace(/^\w+\.\w+: (Error: )?/, '')
    .split('\n');
  if (error instanceof errors.TimeoutError || error instanceof TimeoutError)
    return new SurfError(mayHaveActed ? 'page_unresponsive' : 'page_timeout', redactUrl(cause));
  if (isBetweenDocuments(error)) return new SurfError('outcome_unknown', 'The page was left while the command ran.');
  if (/Target crashed|has been closed/.test(cause)) return lostTab();
  if (cause.includes('not attached to the DOM')) return new SurfError('stale_ref', 'The page replaced the element.');
  // Playwright's further lines quote what was typed, and the daemon logs what it is told.
  return new Error(redactUrl(cause));
}

/** Runs one command on its tab. Whatever the page does, it ends in time. */
export function runTask(task: PageTask, connections: Connections, channel: Channel): Promise<unknown> {
  const { input, tabId, settings, pressRaises, cutShortFrom, hidesSecrets } = task;
  const { signal } = channel;
  const name = task.command as OnPageCommandName;
  const command = onPageCommands[name] as PageCommand;
  const handler = pageHandlers[name] as (input: object, call: PageCall<unknown>) => Promise<unknown>;
  const timeoutMs = (input as TargetInput).timeout ?? settings.pageSeconds * 1000;
  const { settle = 0 } = input as { settle?: number };
  const isRead = effectOf(command, input) === 'reads';
  const limitMs = timeoutMs + settle + (command.lasts?.(input as never) ?? 0);

  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUpAfter = (ms: number, mayHaveActed: boolean): void => {
      clearTimeout(timer);
      const delayMs = Math.min(ms + TIMEOUT_GRACE_MS, MAX_TIMER_MS);
      timer = setTimeout(() => reject(unresponsive(task, ms, mayHaveActed)), delayMs);
    };
    signal.addEventListener('abort', () => clearTimeout(timer));

    async function run(): Promise<unknown> {
      giveUpAfter(Math.max(timeoutMs, settings.pageSeconds * 1000), false);
      const tab = await connections.use(task, signal).catch((error: unknown) => {
        const isHung = error instanceof errors.TimeoutError || /took more than/.test(messageOf(error));
        if (!isHung) throw error;
        const { message, hint, details } = unresponsive(task, settings.pageSeconds * 1000, false).failure;
        throw new SurfError('page_unresponsive', message, { hint, details: { ...details, attached: false } });
      });
      await reportLostOverrides(tab, { name, isRead }, channel.warn);
      signal.throwIfAborted();
      giveUpAfter(limitMs, !isRead);
      const { page } = tab;
      const lost = (): void => reject(lostTab());
      tab.ended.addEventListener('abort', () => setTimeout(lost, DIALOG_GRACE_MS), { signal });
      if (!command.despiteDialog) {
        if (tab.dialog) throw dialogOpen(tab);
        const stop = (): void => void setTimeout(() => tab.dialog && reject(dialogOpen(tab)), DIALOG_GRACE_MS);
        page.on('dialog', stop);
        signal.addEventListener('abort', () => page.off('dialog', stop));
      }
      const yieldTab = (): void => reject(takenByRound(task));
      if (!isRead) interruptersOf(tab).add(yieldTab);
      signal.addEventListener('abort', () => interruptersOf(tab).delete(yieldTab));
      const stopListening = tab.listen(({ method }) => method === 'Page.windowOpen' && channel.update(OPENED_TAB));
      signal.addEventListener('abort', stopListening);
      const endTurn = (): void => {
        if (interruptersOf(tab).delete(yieldTab)) channel.update(ONLY_READS_NOW);
      };
      const call = { ...channel, page, tab, tabId, timeoutMs, pressRaises, cutShortFrom, hidesSecrets, endTurn };
      if (!isRead) downloadsOf(tab).action++;
      markerOf(tab).tell(task.command);
      for (;;) {
        const frame = tab.frame ?? (command.ignoresFrame || command.despiteDialog ? page.mainFrame() : undefined);
        if (!frame) throw new SurfError('frame_gone', 'The frame that frame.switch chose has gone.');
        try {
          const inFrame = { ...call, frame, task };
          return await whileRecording(command, inFrame, () =>
            withoutSubstituteWrites(tab, input as object, (given) => handler(given, inFrame)),
          );
        } catch (error) {
          if (!isRead || !isBetweenDocuments(error) || signal.aborted) throw error;
        }
      }
    }
    run().then(resolve, (error: unknown) => reject(toSurfError(error, !isRead)));
  });
}

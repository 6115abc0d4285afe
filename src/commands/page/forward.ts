import { noteFrontTabs } from '../../browser/hub/front-tab.ts';
import { mayBeOnScreen } from '../../browser/hub/live-tabs.ts';
import { withSession } from '../../browser/links/isolated-world.ts';
import { requestWithRetry } from '../../client/retry.ts';
import { errorOf, failureOf, SurfError, type Failure } from '../../base/errors.ts';
import { effectOf, type PageCommand } from '../../contract/page/define.ts';
import type { TargetInput } from '../../contract/tabs/fields.ts';
import { onPageCommands, type OnPageCommandName } from '../../contract/page/index.ts';
import { mayResend } from '../../contract/traits.ts';
import type { Policy } from '../../contract/policy.ts';
import type { Reply } from '../../contract/protocol.ts';
import type { Call } from '../../engine/services.ts';
import { recordingFieldsOf } from '../../engine/workflows/recordings.ts';
import { withEvidence } from '../../engine/tabs/failure-evidence.ts';
import { tabLanes } from '../../base/lanes.ts';
import { ONLY_READS_NOW, OPENED_TAB, type PageTask } from '../../engine/tabs/page-task.ts';
import {
  refreshTab,
  assertExpected,
  assertNoRound,
  assertWebPage,
  findTarget,
  type Target,
} from '../../engine/tabs/resolve.ts';
import { withinLimits } from './within-limits.ts';

const WORKER_START_MS = 30_000;
const MAX_STARTS = 2;

const gone = ({ id }: Target): SurfError =>
  new SurfError('tab_gone', `Tab ${id} has been closed.`, { details: { tab_id: id } });

const closedMeanwhile = ({ id }: Target): SurfError =>
  new SurfError('tab_gone', `Tab ${id} was closed while the command ran.`, {
    details: { tab_id: id, may_have_acted: true },
  });

/** Whether Chrome detached us for another extension's frame, which is gone now. Throws if the tab is still refused. */
async function wasEvicted({ link: { cdp }, targetId }: Target): Promise<boolean> {
  const session = await cdp.openSession(targetId).catch((error: unknown) => {
    const { code, message, hint } = failureOf(error);
    if (code !== 'internal') throw new SurfError(code, message, { hint, details: { may_have_acted: true } });
  });
  if (session) cdp.tell('Target.detachFromTarget', { sessionId: session.sessionId });
  return !!session?.wasEvicted;
}

/** Turns the worker's error into the real cause, such as a closed tab. The worker sees only a failed connection. */
async function explainFailure(error: Failure, tab: Target): Promise<SurfError> {
  const now = error.code === 'internal' || error.code === 'outcome_unknown' ? await refreshTab(tab) : null;
  if (now === undefined && tab.link.cdp.ended.aborted)
    return new SurfError('outcome_unknown', 'The link to the browser was lost. The outcome is unknown.');
  if (now === undefined) return closedMeanwhile(tab);
  if (now) assertWebPage(now);
  if (now && (await wasEvicted(tab)))
    return new SurfError('extension_conflict', `Another extension's frame in tab ${tab.id} cut the command short.`, {
      hint: 'The tab can be used again. Look at it before you repeat the command: surf read',
      details: { tab_id: tab.id, may_have_acted: true },
    });
  return errorOf(error);
}

/** Navigates away from a page that hung or opened a dialog before surf attached, since nothing else can reach it. */
async function abandonPage({ link: { cdp }, targetId }: Target): Promise<void> {
  await withSession(cdp, targetId, (sessionId) => cdp.call('Page.navigate', { url: 'about:blank' }, sessionId));
}

export async function inWorker(
  call: Call<unknown>,
  command: PageCommand,
  input: object,
  tab: Target,
  policies: Policy[],
  endTurn?: () => void,
): Promise<unknown> {
  const { id: tabId, targetId, profile } = tab;
  const pressRaises = !!command.presses && (await mayBeOnScreen(tab.link, targetId));
  const task: PageTask = {
    command: command.name,
    input,
    tabId,
    targetId,
    profile,
    pressRaises,
    hidesSecrets: call.caller.hidesSecrets,
    policies,
    awaitsWrites: call.caller.awaitsWrites,
    ...recordingFieldsOf(call, command, input, tab),
    settings: call.settings,
  };
  const restoreFront = command.presses ? noteFrontTabs(tab.link) : undefined;
  let restored: Promise<void> | undefined;
  const onNotice = (reply: Reply): void => {
    if ('update' in reply && reply.update === ONLY_READS_NOW) endTurn?.();
    else if ('update' in reply && reply.update === OPENED_TAB) restored ??= restoreFront?.().catch(() => {});
    else if ('update' in reply) call.update(reply.update);
    if ('warning' in reply) call.warn(reply.warning);
  };
  let starts = 0;
  return requestWithRetry(call.paths.pagesSocket, task, {
    timeoutMs: WORKER_START_MS,
    signal: call.signal,
    onNotice,
    onTimeout() {
      throw new SurfError('engine_unavailable', `No worker took ${command.name} within ${WORKER_START_MS / 1000} s.`);
    },
    onCut() {
      if (!mayResend(command) || ++starts === MAX_STARTS)
        throw new SurfError('outcome_unknown', `The worker stopped during ${command.name}. The outcome is unknown.`);
    },
    async onFailure(error) {
      if (command.name === 'go' && error.details.attached === false && ++starts < MAX_STARTS) return abandonPage(tab);
      const explained = await explainFailure(error, tab);
      const wasCutShort = explained.code === 'extension_conflict' && error.code !== explained.code;
      if (!wasCutShort || !(mayResend(command) || command.name === 'go') || ++starts >= MAX_STARTS) throw explained;
      task.cutShortFrom = tab.url;
    },
  }).finally(() => restored);
}

/** Runs `work` once the tab's earlier commands have ended, if the tab is then still as expected and no round's. */
async function inTurn<Result>(
  call: Call,
  tab: Target,
  name: string,
  input: TargetInput,
  work: (endTurn: () => void) => Promise<Result>,
): Promise<Result> {
  const [running] = tabLanes.commandsIn(tab.targetId);
  if (running && input.wait === false)
    throw new SurfError('tab_busy', `Tab ${tab.id} is running ${running}.`, {
      hint: 'Run it again, or leave out --no-wait to queue it.',
      details: { tab_id: tab.id },
    });
  let outcome!: Promise<Result>;
  await tabLanes.run(tab.targetId, name, call.signal, async () => {
    const now = running ? await refreshTab(tab) : tab;
    if (!now && tab.link.cdp.ended.aborted)
      throw new SurfError('tab_unavailable', `The link to the browser was lost before ${name} began.`, {
        hint: 'Nothing was done. Run it again.',
      });
    if (!now) throw gone(tab);
    assertExpected(now, input);
    await assertNoRound(call, tab);
    await new Promise<unknown>((resolve) => void (outcome = work(() => resolve(null))).then(resolve, resolve));
  });
  return outcome;
}

/** Whoever runs `search` with no page to search has most likely meant the web. */
async function pointingToWebSearch(found: Promise<Target>, call: Call<unknown>): Promise<Target> {
  const advice = '`search` looks in the current page. For the web: surf web.search QUERY';
  const tab = await found.catch((error: unknown) => {
    const { code, message, hint, details } = failureOf(error);
    throw code === 'internal' ? error : new SurfError(code, message, { details, hint: `${hint}\n${advice}` });
  });
  if (tab.url === 'about:blank') call.warn(`The tab is blank. ${advice}`);
  return tab;
}

/** Runs a page command: finds its tab, waits for that tab's turn if the command changes it, and calls the worker. */
async function runOnPage(command: PageCommand, input: TargetInput, call: Call<unknown>): Promise<unknown> {
  const found = findTarget(call, input, command.opensTab);
  const tab = await (command.name === 'search' ? pointingToWebSearch(found, call) : found);
  call.noteTab?.(tab);
  const run = (endTurn?: () => void): Promise<unknown> =>
    withinLimits(call, command, input, tab, (policies) => inWorker(call, command, input, tab, policies, endTurn)).catch(
      async (error: unknown) => {
        throw input.auto_capture ? await withEvidence(error, call, tab.id, input.reveal) : error;
      },
    );
  if (effectOf(command, input) === 'changes') return inTurn(call, tab, command.name, input, run);
  assertExpected(tab, input);
  if (command.effect === 'answers') await assertNoRound(call, tab);
  return run();
}

export const forwarders = Object.fromEntries(
  Object.entries(onPageCommands).map(([name, command]) => [
    name,
    (input: TargetInput, call: Call<unknown>) => runOnPage(command as PageCommand, input, call),
  ]),
) as Record<OnPageCommandName, never>;

import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from 'playwright-core';
import { isOverdue } from '../../../machines/round/policy.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import { beforeSentinel, nonceOf, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import { Stopwatch, withTimeout } from '../../../src/base/time.ts';
import type { StoredTurn } from '../../../src/providers/products.ts';
import { conversationIdOf, ArtifactCollector } from './artifacts.ts';
import { finish } from './finish.ts';
import { loadConversation } from '../navigation.ts';
import { apiOf, SAFETY_POLL_MS, type Outcome, type EffectContext } from '../effect-context.ts';
import { judge } from './verdict.ts';
import { observedIn, Observer } from './observer.ts';
import { giveUp, overdue } from './watch.ts';

const FRAME_MS = 2000;
/** The least time between two snapshots of a changing page. */
const PACE_MS = 100;

const notRun: Problem = { code: 'mode_not_run', message: 'The site answered as usual, and no research ran.' };
const unreadable: Problem = {
  code: 'submitted_no_response_proof',
  message: 'The site does not hand over the stored conversation, which alone has the whole report.',
};

async function storedTurn(context: EffectContext): Promise<StoredTurn | undefined> {
  const id = conversationIdOf(context);
  return id
    ? context.provider.products.storedTurn(apiOf(context), id, nonceOf(context.round.request.sentinel))
    : undefined;
}

/** Starts the plan, which would otherwise wait a minute, and says whether the newest widget calls itself complete. */
async function startAndCheckWidget({ tab, provider }: EffectContext): Promise<boolean> {
  const { isWidget, start, completed } = provider.products.research!;
  const withDescendants = (frame: Frame): Frame[] => [frame, ...frame.childFrames().flatMap(withDescendants)];
  const widget = (await tab.playwright())
    ?.mainFrame()
    .childFrames()
    .findLast((frame) => isWidget(frame.url()));
  const check = (frame: Frame): Promise<boolean> =>
    frame.evaluate(
      (texts) => {
        const buttons = [...document.querySelectorAll('button')];
        buttons.find(({ innerText }) => new RegExp(texts.start, 'i').test(innerText.trim()))?.click();
        return new RegExp(texts.completed, 'i').test(document.body.innerText);
      },
      { start, completed },
    );
  // A widget comes and goes as its turn is redrawn, and is only ever a hint.
  const frames = widget ? withDescendants(widget) : [];
  return (
    await Promise.all(frames.map((frame) => withTimeout(FRAME_MS, 'A widget', check(frame)).catch(() => false)))
  ).includes(true);
}

/**
 * Waits for a deep research report. The turn's stream ends long before the research, with only a stub, so only the stored
 * conversation proves a report. Reading that causes rate limits, so it is read when the page changes, and otherwise seldom.
 */
export async function watchResearch(context: EffectContext): Promise<Outcome> {
  const { provider, tab, signal } = context;
  const { graceMs } = context.round.request;
  const observer = new Observer(context);
  const [unchanged, sinceRead] = [new Stopwatch(), new Stopwatch()];
  let [lastSignature, isRunning] = ['', false];

  for (;;) {
    const observations = await observer.next();
    const { snapshot, streamIsOpen } = observations;
    const observed = observedIn(context, observations);
    if (observed.conversation && !context.round.conversation)
      await context.report({ type: 'conversation.seen', ...observed });
    const verdict = judge(provider, context.round, observations);
    const hasWidget = !!snapshot?.turn?.hasWidget;
    const saysComplete = hasWidget && (await startAndCheckWidget(context));
    const isBusy = streamIsOpen || !!snapshot?.turn?.generating;
    const signature = [verdict.kind, !!snapshot?.turn, hasWidget, saysComplete, isBusy].join();
    const hasChanged = lastSignature !== signature;
    if (hasChanged) unchanged.restart();
    lastSignature = signature;

    const isLate = isOverdue(context.round, context.now());
    const hasSettled = !isBusy && unchanged.ms >= graceMs;
    if (isLate || (!isBusy && (hasChanged || sinceRead.ms >= graceMs / 2))) {
      sinceRead.restart();
      const stored = await storedTurn(context);
      if (stored?.research?.report) return { type: 'answer.finished', ...observed };
      if (isLate) return giveUp(context, overdue);
      isRunning ||= !!stored?.research;
      if (hasSettled && saysComplete && !stored) return giveUp(context, unreadable);
      if (hasSettled && snapshot?.turn && !hasWidget && !isRunning)
        return giveUp(context, stored ? notRun : unreadable);
    }
    if (verdict.kind === 'blocked' && unchanged.ms >= verdict.stableMs)
      return { ...(await giveUp(context, verdict.problem)), ...verdict.limit };
    if (snapshot && !snapshot.turn && !isBusy && unchanged.ms >= context.pageMs / 6) {
      const { conversation } = context.round;
      if (!conversation || verdict.kind === 'lost') return { type: 'page.lost' };
      const { problem } = await loadConversation(context, conversation);
      if (problem) return { type: 'blocked', problem };
      unchanged.restart();
    }
    await context.heartbeat(0, async () => ({ text: '', isExact: false }));
    await sleep(PACE_MS);
    await tab.changes.wait(SAFETY_POLL_MS, signal);
  }
}

export async function captureReport(context: EffectContext): Promise<Outcome> {
  const report = (await storedTurn(context))?.research?.report;
  if (!report) return { type: 'answer.changed' };
  const { sentinel } = context.round.request;
  const source = context.provider.cleanAnswer(report).toWellFormed();
  const text = beforeSentinel(source, sentinel) ?? withoutSentinelLine(source, sentinel).trimEnd();
  const collector = new ArtifactCollector(context);
  await collector.keep({ kind: 'report', name: 'report.md' }, Buffer.from(`${text}\n`), null);
  const warnings = /https?:\/\//.test(text) ? [] : ['The report links to no source.'];
  return finish(context, { text, proof: 'artifact', capture: 'stored', warnings }, collector);
}

import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, SurfError } from '../../base/errors.ts';
import { guardNavigation } from '../../browser/navigation-guard.ts';
import type { ActionReport } from '../../contract/page/action.ts';
import { TAB_FIELDS } from '../../contract/page/batch-input.ts';
import type { Observation } from '../../contract/page/observation.ts';
import { targetFields, type TargetInput } from '../../contract/tabs/fields.ts';
import type { Call } from '../../engine/services.ts';
import { assertNoRound, findTarget } from '../../engine/tabs/resolve.ts';
import { concealer } from '../../semantic/conceal.ts';
import { isWriteAddress } from '../../semantic/links.ts';
import { isWrite, type Action } from '../../semantic/menu.ts';
import type { Look, SemanticPage } from '../../semantic/page.ts';

const CLICK_SETTLE_MS = 9500;
const FILL_SETTLE_MS = 1000;

interface TabOptions {
  extent: 'controls' | 'page' | 'view';
  inputs?: Record<string, string>;
  /** The refs that the user has named. A write to one of them may lead anywhere, since no page's text chose it. */
  namedRefs?: string[];
  /** The origin that the page must have. By default, the one that it has when it is first observed. */
  origin?: string | undefined;
}

const without = (input: TargetInput, fields: string[]): TargetInput =>
  Object.fromEntries(Object.entries(input).filter(([field]) => field in targetFields && !fields.includes(field)));

/** Fails an action that the site refused or did not answer, or that led to something that needs a person. */
function assertAccepted({ verdict, reason }: ActionReport): void {
  if (verdict === 'failed' || verdict === 'blocked' || verdict === 'needs_human')
    throw new SurfError('page_error', reason ?? 'The action failed.');
}

/**
 * A tab for the semantic commands. It runs ordinary commands, so the policy and the caller's scope apply to each. From
 * its first action until it is disposed of, it keeps the tab on its origin.
 */
export class SemanticTab implements SemanticPage, Disposable {
  private target: TargetInput;
  private last: Observation | undefined;
  private guard: Disposable | undefined;
  private action: Action | undefined;
  private refusal: SurfError | undefined;

  constructor(
    private readonly call: Call,
    given: TargetInput,
    private readonly options: TabOptions,
  ) {
    this.target = without(given, ['reveal']);
  }

  [Symbol.dispose](): void {
    this.guard?.[Symbol.dispose]();
  }

  get id(): number {
    return this.last!.tab_id;
  }

  get origin(): string {
    return this.last!.origin;
  }

  private get mayLeave(): boolean {
    const { action, options } = this;
    return !!action && isWrite(action) && !!options.namedRefs?.includes(action.control.ref);
  }

  async observe(look: Look): Promise<Observation> {
    const { extent, inputs } = this.options;
    const seen = await this.call.run('page.observe', { ...this.target, ...look, extent, inputs });
    if (seen.origin !== (this.last?.origin ?? this.options.origin ?? seen.origin) && !this.mayLeave)
      throw new SurfError('origin_changed', `The tab has left for ${seen.origin}.`);
    this.last = seen;
    // After an action, the flags could mean another tab, and what they expect need no longer hold.
    this.target = { ...without(this.target, [...TAB_FIELDS, 'expect_url', 'expect_title']), tab_id: seen.tab_id };
    return seen;
  }

  readonly test: SemanticPage['test'] = async (kind, expected, ref) =>
    (await this.call.run('element.test', { ...this.target, kind, expected, ref })).holds;

  async perform(action: Action): Promise<void> {
    this.guard ??= await this.startGuard();
    this.action = action;
    this.refusal = undefined;
    const failure = await this.run(action).then(() => undefined, failureOf);
    if (this.refusal) throw this.refusal;
    // An error may quote the value that a field refused.
    if (failure) throw new SurfError(failure.code, concealer(this.options.inputs ?? {}, [])(failure.message), failure);
  }

  private async run(action: Action): Promise<unknown> {
    const { call, target } = this;
    switch (action.kind) {
      case 'wait':
        return sleep(action.ms, undefined, { signal: call.signal });
      case 'scroll':
        return call.run('scroll', { ...target, direction: action.way, amount: action.pixels });
      case 'nav':
        return assertAccepted(await call.run('go', { ...target, url: action.url }));
      case 'click':
        return assertAccepted(await call.run('click', { ...target, ref: action.control.ref, settle: CLICK_SETTLE_MS }));
      case 'fill': {
        const value = this.options.inputs![action.slot]!;
        const report = await call.run('fill', { ...target, ref: action.control.ref, value, settle: FILL_SETTLE_MS });
        // A field holds its value even if its suggestions do not load.
        return report.failed_requests?.some(({ method }) => method !== 'GET') && assertAccepted(report);
      }
    }
  }

  private async startGuard(): Promise<Disposable> {
    const tab = await findTarget(this.call, this.target);
    await assertNoRound(this.call, tab);
    const origin = this.last!.isMainFrame ? this.origin : new URL(tab.url).origin;
    return guardNavigation(tab.link.cdp, tab.targetId, (url, isRedirect) => {
      const refusal = this.refusalOf(url, origin, isRedirect);
      this.refusal ??= refusal;
      return !refusal;
    });
  }

  private refusalOf(url: URL, origin: string, isRedirect: boolean): SurfError | undefined {
    const { action } = this;
    if (this.mayLeave) return undefined;
    if (url.origin !== origin)
      return new SurfError('origin_changed', `The ${action?.kind} led on to ${url.origin}, which was not loaded.`);
    if (action?.kind !== 'nav' || !isRedirect || !isWriteAddress(url)) return undefined;
    return new SurfError('write_not_allowed', 'The link redirects to what looks like a write, which was not loaded.', {
      hint: 'If you mean to follow it: surf click REF',
    });
  }
}

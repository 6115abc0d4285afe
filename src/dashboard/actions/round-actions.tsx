import { roundMachine } from '../../../machines/round/machine.ts';
import type { StampedEvent } from '../../../machines/round/events.ts';
import type { RoundContext } from '../../../machines/round/record.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { call } from '../engine/api.ts';
import type { Overview } from '../engine/overview.ts';
import { go, links } from '../route.ts';
import { openDialog } from '../ui/dialog.tsx';
import { OutsideLink } from '../ui/outside-link.tsx';
import { commandAction, type Action } from './action.tsx';
import { commandLine } from './command-line.ts';
import { Compose } from './compose.tsx';
import { askingFirst } from './confirm.tsx';
import { decisions, doneTo, touchedBy, type Decision } from './decisions.ts';

/**
 * Whether the state machine allows a decision, so that no button offers what the engine refuses. It assumes a plain
 * request.
 */
function allows({ step, sent }: RoundView, type: Decision | 'resend'): boolean {
  return roundMachine
    .resolveState({ value: step, context: { sent, request: {} } as RoundContext })
    .can({ type } as StampedEvent);
}

const decide = (decision: Decision, { id }: RoundView): Action =>
  commandAction({
    label: decisions[decision].label,
    line: commandLine(decision, [id]),
    send: () => call(decision, { id }),
    done: (output) => `${doneTo(decision, touchedBy(output).rounds)} the round.`,
  });

const resend = ({ id, title, conversation_url }: RoundView): Action =>
  askingFirst(
    commandAction({
      label: 'Resend',
      line: commandLine('resend', [id]),
      send: () => call('resend', { id }),
      done: () => 'The round will be sent again.',
    }),
    {
      title: 'Send this prompt again?',
      subject: title,
      consequence: (
        <>
          surf cannot tell whether the site took it. If it did, this sends it a second time. Look in{' '}
          <OutsideLink href={conversation_url ?? undefined}>the site’s recent conversations</OutsideLink> first.
        </>
      ),
      attestation: 'I have looked, and the site does not have it',
      yes: 'Resend',
    },
  );

const followUp = (round: RoundView): Action => ({
  label: 'Follow up',
  line: commandLine('follow', [round.id, 'PROMPT']),
  run: () => openDialog(<Compose parent={round} />),
});

export const showTab = (id: string): Action =>
  commandAction({
    label: 'Show the tab',
    line: commandLine('tab.show', [id]),
    needs: 'full',
    send: () => call('tab.show', { id }),
    done: () => 'The tab is in front, in its browser.',
  });

const takeOver = (tabId: number, { provider, profile }: RoundView): Action => ({
  label: 'Open the live tab',
  line: commandLine('login', [provider], { profile }),
  needs: 'full',
  run: () => go(links.tab(tabId)),
});

/** What can be done about a round now, the likeliest remedy first. */
export function roundActions(round: RoundView, overview: Overview | undefined): Action[] {
  const tab = overview?.tabs.find(({ local, round: holder }) => local && holder?.id === round.id);
  const isParked = round.state === 'needs_human';
  const live = isParked && tab?.takes_input && takeOver(tab.tab_id, round);
  const lookFirst = round.sent === 'unknown';
  return [
    !lookFirst && live,
    allows(round, 'retry') && decide('retry', round),
    allows(round, 'recover') && decide('recover', round),
    lookFirst && live && { ...live, line: showTab(round.id).line },
    allows(round, 'resend') && resend(round),
    !round.error && followUp(round),
    tab && showTab(round.id),
    allows(round, 'cancel') && decide('cancel', round),
  ].filter((action) => !!action);
}

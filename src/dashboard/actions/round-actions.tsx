import type { RoundAction } from '../../../machines/round/state.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { call } from '../engine/api.ts';
import { siteNamed, type Overview } from '../engine/overview.ts';
import { go, links } from '../route.ts';
import { openDialog } from '../ui/dialog.tsx';
import { OutsideLink } from '../ui/outside-link.tsx';
import { toast } from '../ui/toast.tsx';
import { commandAction, type Action } from './action.tsx';
import { commandLine } from './command-line.ts';
import { Compose } from './compose.tsx';
import { askingFirst } from './confirm.tsx';
import { decisions, doneTo, touchedBy, type Decision } from './decisions.ts';
import { draftFrom } from './draft.ts';
import { goToParent, remediesFor } from './remedies.tsx';

const decide = (decision: Decision, { id }: RoundView): Action =>
  commandAction({
    label: decisions[decision].label,
    line: commandLine(decision, [id]),
    send: () => call(decision, { id }),
    done: (output) => `${doneTo(decision, touchedBy(output).rounds)} the round.`,
  });

const cancelConsequences: Record<RoundView['sent'], string> = {
  no: 'The prompt has not been sent, and will not be. Rounds that follow this one fail.',
  unknown: 'The site may have the prompt, and may be answering it. A cancelled round can no longer be resent.',
  yes: 'The site has the prompt. Its answer is stopped where it stands, and asking again takes another prompt.',
};

const cancel = (round: RoundView): Action =>
  askingFirst(decide('cancel', round), {
    title: 'Cancel this round?',
    subject: round.title,
    consequence: cancelConsequences[round.sent],
    yes: 'Cancel the round',
  });

function resend({ id, title, provider, conversation_url }: RoundView, overview: Overview | undefined): Action {
  const site = siteNamed(overview, provider);
  const action = commandAction({
    label: 'Resend',
    line: commandLine('resend', [id]),
    send: () => call('resend', { id }),
    done: () => 'The round will be sent again.',
  });
  return askingFirst(action, {
    title: 'Send this prompt again?',
    subject: title,
    consequence: (
      <>
        surf cannot tell whether the site took it. If it did, this sends it a second time. Look in{' '}
        <OutsideLink href={conversation_url ?? site.url}>
          {conversation_url ? 'its conversation' : 'your recent conversations'} on {site.title}
        </OutsideLink>{' '}
        first.
      </>
    ),
    attestation: 'I have looked, and the site does not have it',
    yes: 'Resend',
  });
}

const followUp = (round: RoundView): Action => ({
  label: 'Follow up',
  line: commandLine('follow', [round.id, 'PROMPT']),
  run: () => openDialog(<Compose parent={round} />),
});

const askAgain = ({ id, provider }: RoundView): Action => ({
  label: 'Ask again…',
  line: commandLine('ask', ['PROMPT'], { provider, again: true }),
  async run() {
    const { output, failure } = await draftFrom(id);
    if (failure) toast({ failure });
    else openDialog(<Compose again={{ id, draft: output }} />);
  },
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

/** What can be done about a round now, the likeliest remedy first. The engine says which of its actions can work. */
export function roundActions(round: RoundView, overview: Overview | undefined): Action[] {
  const can = (action: RoundAction): boolean => !!round.actions?.includes(action);
  const tab = overview?.tabs.find(({ local, round: holder }) => local && holder?.id === round.id);
  const isParked = round.state === 'needs_human';
  const live = isParked && tab?.takes_input && takeOver(tab.tab_id, round);
  const lookFirst = round.sent === 'unknown';
  // The live tab is the place to sign in, where there is one.
  const remedies = isParked && round.error ? remediesFor(round.error.code, round, overview) : [];
  return [
    ...remedies.filter(({ line }) => !live || line !== live.line),
    !lookFirst && live,
    can('retry') && decide('retry', round),
    can('recover') && decide('recover', round),
    lookFirst && live && { ...live, line: showTab(round.id).line },
    can('resend') && resend(round, overview),
    can('ask_again') && askAgain(round),
    round.error?.code === 'parent_failed' && !!round.parent_id && goToParent(round.parent_id),
    can('follow') && followUp(round),
    tab && showTab(round.id),
    can('cancel') && cancel(round),
  ].filter((action) => !!action);
}

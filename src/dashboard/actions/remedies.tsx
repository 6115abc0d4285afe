import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { call } from '../engine/api.ts';
import type { Overview } from '../engine/overview.ts';
import { go, links } from '../route.ts';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, openDialog } from '../ui/dialog.tsx';
import { endSignIn, pauseOrResume, signIn } from './account-actions.tsx';
import { commandAction, type Action } from './action.tsx';
import { commandLine } from './command-line.ts';

interface Account {
  provider: string;
  profile: string;
}

export const goToRound = (label: string, id: string): Action => ({
  label,
  line: commandLine('status', [id]),
  needs: 'read',
  run: () => go(links.round(id)),
});

export const goToParent = (id: string): Action => goToRound('Go to its parent', id);

/** A remedy that no page can apply, since it is for a terminal or for another machine. */
const instructions = (label: string, text: ReactNode, line: string): Action => ({
  label: `${label}…`,
  line,
  run: () =>
    openDialog(
      <Dialog title={label}>
        <p>{text}</p>
        <CommandLine line={line} />
      </Dialog>,
    ),
});

const reconnect = commandAction({
  label: 'Reconnect',
  line: 'surf reconnect',
  needs: 'full',
  send: () => call('reconnect', {}),
  done: () => 'surf may use the browser again.',
});

/** Any command that needs the browser connects to it, or starts a managed one. */
const connect = ({ profile }: Account): Action =>
  commandAction({
    label: 'Connect again',
    line: commandLine('tab.list', [], { profile }),
    send: () => call('tab.list', { profile }),
    done: () => 'The browser answers. Its rounds go on.',
  });

function raiseBudget({ provider, profile }: Account, overview: Overview | undefined): Action[] {
  const { budgets = [] } = overview?.accounts.find(({ account }) => account === `${profile}/${provider}`) ?? {};
  const settings = budgets
    .filter(({ used, limit }) => used >= limit)
    .map(({ period, limit }) => `surf config set account_${period === 'day' ? 'daily' : 'hourly'}_budget ${2 * limit}`);
  const text =
    'The budget is your own setting, which only a terminal can change. This doubles it, unless an environment variable sets it, and restarts the engine. No round is lost.';
  const line = [...settings, 'surf down', 'surf up'].join(' && ');
  return settings.length > 0 ? [instructions('Raise the budget', text, line)] : [];
}

/** What ends a wait of this code, for a round or a whole account. A wait that must be sat out has none. */
export function remediesFor(code: string, account: Account, overview: Overview | undefined): Action[] {
  const { provider, profile } = account;
  const { local, machine, trouble } = overview?.profiles.find(({ name }) => name === profile) ?? {};
  if (code === 'paused') return [pauseOrResume({ provider, profile, paused: true })];
  if (code === 'budget_spent') return raiseBudget(account, overview);
  if (code === 'draining' || code === 'profile_offline')
    return machine
      ? [instructions('Start the machine', `Run this on ${machine}. Its rounds then go on.`, 'surf up')]
      : [];
  // The rest need the browser, which only its own machine can reach.
  if (!local) return [];
  if (code === 'signed_out' || code === 'human_check' || code === 'account_blocked') return [signIn(account)];
  if (code === 'browser_refused' || code === 'debugging_cancelled') return [reconnect];
  if (code !== 'browser_unreachable' && code !== 'browser_missing') return [];
  return [trouble?.message.includes('--done') ? endSignIn(account) : connect(account)];
}

/** What ends an unfinished round's wait, or else leads to the round that it waits for. */
export function remediesForRound(round: RoundView, overview: Overview | undefined): Action[] {
  const { id, waiting, parent_id, provider, profile } = round;
  if (!waiting) return [];
  if (waiting.code === 'parent' && parent_id) return [goToParent(parent_id)];
  const holder = overview?.accounts.find(({ account }) => account === `${profile}/${provider}`)?.hold?.round_id;
  const toHolder = holder && holder !== id ? [goToRound('Go to the round that holds it', holder)] : [];
  return [...remediesFor(waiting.code, round, overview), ...toHolder];
}

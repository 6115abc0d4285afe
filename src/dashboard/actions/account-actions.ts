import type { AccountView, SignIn } from '../../contract/views/engine.ts';
import { call } from '../engine/api.ts';
import { refreshEverything } from '../engine/changes.ts';
import { go, links } from '../route.ts';
import { toast } from '../ui/toast.tsx';
import { commandAction, type Action } from './action.tsx';
import { commandLine } from './command-line.ts';

export function pauseOrResume({
  provider,
  profile,
  paused,
}: Pick<AccountView, 'provider' | 'profile' | 'paused'>): Action {
  const action = paused ? 'resume' : 'pause';
  return commandAction({
    label: paused ? 'Resume' : 'Pause',
    line: commandLine('account', [action], { provider, profile }),
    needs: 'full',
    send: () => call('account', { action, provider, profile }),
    done: () => `${profile}/${provider} is ${action}d.`,
  });
}

export function signIn({ provider, profile }: { provider: string; profile?: string }): Action {
  const line = commandLine('login', [provider], { profile });
  return {
    label: 'Sign in',
    line,
    needs: 'full',
    async run() {
      const { output, failure } = await call('login', { provider, profile });
      if (failure) return toast({ failure });
      refreshEverything();
      if (output.window === 'linked') go(links.tab(output.tab_id));
      else
        toast({ done: 'Sign in in the window that has opened, then quit that browser or run', line: `${line} --done` });
    },
  };
}

const findings: Record<SignIn['state'], string> = {
  signed_in: 'You are signed in.',
  signed_out: 'You are not signed in.',
  human_check: 'The site wants a human check.',
  account_blocked: 'The site has blocked the account.',
};

/** Has the engine look at a site, with no prompt. `onSignedIn` is called if it finds the profile signed in. */
export function checkSignIn(account: { provider: string; profile?: string }, onSignedIn?: () => void): Action {
  const { provider, profile } = account;
  const line = commandLine('doctor', [], { provider, profile });
  return {
    label: 'Check',
    line,
    needs: 'full',
    async run() {
      const { output, failure } = await call('check-sign-in', { provider, profile });
      refreshEverything();
      if (failure) return toast({ failure });
      if (output.state !== 'signed_in')
        return toast({ failure: { code: output.state, message: findings[output.state], hint: '', details: {} } });
      toast({ done: findings.signed_in, line });
      onSignedIn?.();
    },
  };
}

import type { ReactNode } from 'react';
import type { AccountView, SignIn } from '../../contract/views/engine.ts';
import { call } from '../engine/api.ts';
import { refreshEverything } from '../engine/changes.ts';
import { go, links } from '../route.ts';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, openDialog, useClose } from '../ui/dialog.tsx';
import { toast } from '../ui/toast.tsx';
import { ActionButton, commandAction, type Action } from './action.tsx';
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

interface Account {
  provider: string;
  profile?: string;
}

/** Closes the window that a managed browser shows for signing in, and then looks at the site. */
export const endSignIn = ({ provider, profile }: Account): Action => ({
  label: 'I have signed in',
  line: commandLine('login', [provider], { profile, done: true }),
  needs: 'full',
  async run() {
    const { failure } = await call('login', { provider, profile, done: true });
    return failure ? toast({ failure }) : checkSignIn({ provider, profile }).run();
  },
});

/** What is shown while the person signs in in a window that has no link, and so no live view. */
function SignInWindow({ account }: { account: Account }): ReactNode {
  const action = endSignIn(account);
  const close = useClose();
  async function run(): Promise<void> {
    await action.run();
    close();
  }
  return (
    <Dialog title="Sign in in the window that has opened">
      <p>Nothing controls that browser, so that the site takes the sign-in. Its rounds wait until you have finished.</p>
      <CommandLine line={action.line} />
      <footer className="line">
        <ActionButton look="primary" action={{ ...action, run }} />
      </footer>
    </Dialog>
  );
}

export const signIn = ({ provider, profile }: Account): Action => ({
  label: 'Sign in',
  line: commandLine('login', [provider], { profile }),
  needs: 'full',
  async run() {
    const { output, failure } = await call('login', { provider, profile });
    if (failure) return toast({ failure });
    refreshEverything();
    if (output.window === 'linked') go(links.tab(output.tab_id));
    else openDialog(<SignInWindow account={output} />);
  },
});

const findings: Record<SignIn['state'], string> = {
  signed_in: 'You are signed in.',
  signed_out: 'You are not signed in.',
  human_check: 'The site wants a human check.',
  account_blocked: 'The site has blocked the account.',
};

/** Has the engine look at a site, with no prompt. `onSignedIn` is called if it finds the profile signed in. */
export function checkSignIn(account: Account, onSignedIn?: () => void): Action {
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

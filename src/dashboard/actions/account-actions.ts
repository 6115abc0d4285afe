import type { AccountView } from '../../contract/views/engine.ts';
import { call } from '../engine/api.ts';
import { refreshEverything } from '../engine/changes.ts';
import { go, links } from '../route.ts';
import { toast } from '../ui/toast.tsx';
import { commandAction, type Action } from './action.tsx';
import { commandLine } from './command-line.ts';

export function pauseOrResume({ account, provider, profile, paused }: AccountView): Action {
  const action = paused ? 'resume' : 'pause';
  return commandAction({
    label: paused ? 'Resume' : 'Pause',
    line: commandLine('account', [action], { provider, profile }),
    needs: 'full',
    send: () => call('account', { action, provider, profile }),
    done: () => `${account} is ${action}d.`,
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

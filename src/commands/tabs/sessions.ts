import { SurfError } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { BindingView } from '../../contract/tabs/views.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import { asVisible } from '../../engine/access.ts';
import { bindings, bindingTo, DEFAULT_SESSION, type Binding } from '../../store/sessions.ts';
import { borrowerOf } from '../../store/tabs.ts';
import type { Call, Handlers } from '../../engine/services.ts';
import { openNewTab } from '../../engine/tabs/open-tabs.ts';
import { addressOf } from '../../engine/tabs/url.ts';
import { tabLanes } from '../../base/lanes.ts';
import { assertNoRound, boundTab, sessionLanes, unknownSession } from '../../engine/tabs/resolve.ts';
import { closeTab } from './windows.ts';

export async function viewBinding(call: Call, name: string, bound: Binding): Promise<BindingView> {
  const { tabId, targetId, profile, place } = bound;
  const [tab, round] = await Promise.all([boundTab(call, bound), borrowerOf(call.store, targetId)]);
  const { url, title } = await asVisible(call, tab ?? { url: place, title: '' });
  return {
    name,
    tab_id: tabId,
    status: tab ? 'live' : 'tab_gone',
    url: redactUrl(url),
    title: redactUrl(title),
    profile,
    queue: tabLanes.commandsIn(targetId),
    round,
  };
}

export async function viewBindings(call: Call, kind: Parameters<typeof bindings>[1]): Promise<BindingView[]> {
  return Promise.all((await bindings(call, kind).all()).map(([name, bound]) => viewBinding(call, name, bound)));
}

/** Runs `work` on a session's binding, while no other command looks it up. */
function withSession<Result>(
  call: Call,
  name = call.caller.session ?? DEFAULT_SESSION,
  work: (name: string, bound: Binding | undefined) => Promise<Result>,
): Promise<Result> {
  return sessionLanes.run(name, 'session', call.signal, async () =>
    work(name, await bindings(call, 'sessions').get(name)),
  );
}

async function ensure(call: Call, name: string, bound: Binding | undefined, input: ParsedInputOf<'session.ensure'>) {
  const url = addressOf(input.url ?? bound?.place ?? 'about:blank');
  if (bound && (await boundTab(call, bound))) return viewBinding(call, name, bound);
  const tab = await openNewTab(call, input.profile ?? bound?.profile, url, input.window);
  const fresh = bindingTo(tab, true);
  await bindings(call, 'sessions').set(name, fresh);
  return { ...(await viewBinding(call, name, fresh)), url: redactUrl(url) };
}

export const sessionHandlers = {
  'session.ensure': (input, call) => withSession(call, input.name, (name, bound) => ensure(call, name, bound, input)),

  'session.new': (input, call) =>
    withSession(call, input.name, (name, bound) => {
      if (bound) throw new SurfError('session_exists', `There is a session ${name} already.`);
      return ensure(call, name, bound, input);
    }),

  'session.reopen': (input, call) =>
    withSession(call, input.name, (name, bound) => {
      if (!bound) throw unknownSession(name);
      return ensure(call, name, bound, input);
    }),

  'session.list': async (_, call) => ({ sessions: await viewBindings(call, 'sessions') }),

  'session.info': (input, call) =>
    withSession(call, input.name, (name, bound) => {
      if (!bound) throw unknownSession(name);
      return viewBinding(call, name, bound);
    }),

  'session.close': (input, call) =>
    withSession(call, input.name, async (name, bound) => {
      if (!bound) throw unknownSession(name);
      const tab = bound.isOurs ? await boundTab(call, bound) : undefined;
      if (tab) await assertNoRound(call, tab).then(() => closeTab(call, tab));
      await bindings(call, 'sessions').remove(name);
      return { name, closed_tab: !!tab };
    }),
} satisfies Handlers;

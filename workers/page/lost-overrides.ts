import { SurfError } from '../../src/base/errors.ts';
import type { CommandTab } from '../../src/browser/sessions/command-tab.ts';
import { emulationOf } from '../../src/browser/sessions/inspect/emulation.ts';
import { routesOf } from '../../src/browser/sessions/inspect/routes.ts';

/** The commands that would have ended a tab's blocks and mocks, or its emulation, anyway. */
const END_RULES = ['release', 'network.unroute'];
const END_EMULATION = ['release', 'emulate.reset'];
/** The commands that set an emulation up again. */
const EMULATES = /^(emulate\.|zoom$)/;

/**
 * Tells a caller that a tab's blocks, mocks or emulation ended with an earlier connection. A read is warned, and so is
 * a new emulation. The first other command is refused, since what was to be mocked would reach the real server.
 */
export async function reportLostOverrides(
  tab: CommandTab,
  { name, isRead }: { name: string; isRead: boolean },
  warn: (text: string) => void,
): Promise<void> {
  const { hasRules, isEmulated } = tab.memory;
  if (!hasRules && !isEmulated) return;
  const now = { hasRules: routesOf(tab).views.length > 0, isEmulated: emulationOf(tab).isOn };
  const lost = [
    ...(hasRules && !now.hasRules && !END_RULES.includes(name) ? ['blocks and mocks'] : []),
    ...(isEmulated && !now.isEmulated && !END_EMULATION.includes(name) ? ['emulation'] : []),
  ];
  if (lost.length === 0) return;
  const message = `The tab has lost its ${lost.join(', and its ')}: the engine restarted, or the tab was left idle.`;
  if (isRead || EMULATES.test(name)) return warn(message);
  await tab.remember(now);
  throw new SurfError('wrong_state', message, {
    hint: 'Nothing was done. Set that up again, or repeat the command to go on without.',
  });
}

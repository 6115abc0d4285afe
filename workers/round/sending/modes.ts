import { tools as allTools, type Tool } from '../../../machines/round/modes.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { messageOf } from '../../../src/base/errors.ts';
import { waitForSnapshot, pollTab, type EffectContext } from '../effect-context.ts';

const unavailable = (message: string): Problem => ({ code: 'mode_unavailable', message });

function isChosen({ provider }: EffectContext, tool: Tool, { chips }: PageSnapshot): boolean {
  return chips.some((chip) => new RegExp(provider.tools[tool]!.chip, 'i').test(chip));
}

function surfaceProblem({ round, provider }: EffectContext, { surface }: PageSnapshot): Problem | null {
  const wantsWork = !!round.request.modes?.work;
  if (wantsWork === (surface === 'work')) return null;
  if (surface === null) return unavailable(`${provider.title} shows this account no switch to Work.`);
  return unavailable(`${provider.title} would not switch to ${wantsWork ? 'Work' : 'Chat'}.`);
}

/** Switches between Chat and Work. A new chat may open on Work, whose own quota no round may use unasked. */
export async function chooseSurface(context: EffectContext, first: PageSnapshot): Promise<Problem | null> {
  if (!surfaceProblem(context, first)) return null;
  const ms = context.pageMs / 6;
  await waitForSnapshot(context, ms, ({ surface }) => surface);
  const isPressed = await context.tab.script('pressSurface', context.round.request.modes?.work ? 'work' : 'chat');
  const hasSwitched = (snapshot: PageSnapshot): boolean => snapshot.hasComposer && !surfaceProblem(context, snapshot);
  return surfaceProblem(context, await waitForSnapshot(context, isPressed ? ms : 0, hasSwitched));
}

/** Opens the tool's menu, and returns the text of the row, once there is one. */
async function findToolRow(context: EffectContext, tool: Tool, row: string): Promise<string | undefined> {
  const { tab, provider, pageMs } = context;
  await tab.script('pressPlus', provider.tools[tool]!.opener);
  return pollTab(context, pageMs / 6, async () =>
    (await tab.script('toolRows')).find((text) => new RegExp(row, 'i').test(text)),
  );
}

/** The tools that stay on until they are switched off: those that the round asks for, or the rest. */
function stickyTools({ provider, round }: EffectContext, areAsked: boolean): Tool[] {
  const asked = round.request.modes?.tools ?? [];
  return allTools.filter((tool) => provider.tools[tool]?.off && asked.includes(tool) === areAsked);
}

async function switchOff(context: EffectContext, tools: Tool[]): Promise<void> {
  const { tab, provider, pageMs } = context;
  for (const tool of tools) {
    if (!isChosen(context, tool, await tab.script('look'))) continue;
    const { off, opener } = provider.tools[tool]!;
    // The menu is not closed with Escape, which may stop an answer.
    if (!(await findToolRow(context, tool, off!))) await tab.script('pressPlus', opener);
    else if (await tab.script('pressToolRow', off!))
      await waitForSnapshot(context, pageMs / 6, (snapshot) => !isChosen(context, tool, snapshot));
  }
}

/** Switches the round's tools off once the send is settled, or the user's next question would spend a research run. */
export async function putToolsBack(context: EffectContext): Promise<void> {
  if (!context.tab.showsSite) return;
  // A failure must not lose what is known of the send. The next round switches the tool off.
  await switchOff(context, stickyTools(context, true)).catch((error) =>
    context.services.log.warn({ round: context.round.id }, `Cannot switch a tool off: ${messageOf(error)}`),
  );
}

async function chooseTool(context: EffectContext, tool: Tool): Promise<Problem | null> {
  const { tab, provider, pageMs } = context;
  const { title, row } = provider.tools[tool]!;
  if (isChosen(context, tool, await tab.script('look'))) return null;
  const label = await findToolRow(context, tool, row);
  if (label && !provider.products.unconnected.test(label)) {
    await tab.script('pressToolRow', row);
    await waitForSnapshot(context, pageMs / 6, (snapshot) => isChosen(context, tool, snapshot));
    return null;
  }
  await tab.script('closeToolMenu');
  if (!label) return unavailable(`${provider.title}'s menu has no "${title}" here.`);
  return unavailable(`${title} is not connected to this account: connect it in ${provider.title}'s settings.`);
}

/** Switches the round's tools on. It follows the typing, since clearing the editor removes a tool's chip. */
export async function chooseTools(context: EffectContext): Promise<Problem | null> {
  await switchOff(context, stickyTools(context, false));
  for (const tool of context.round.request.modes?.tools ?? []) {
    const problem = await chooseTool(context, tool);
    if (problem) return problem;
  }
  return null;
}

/** Checks, as the latch is armed, that the page shows exactly the round's tools and modes. */
export function modeProblem(context: EffectContext, snapshot: PageSnapshot): Problem | null {
  const { title, products, tools: offered } = context.provider;
  const { tools = [], temporary } = context.round.request.modes ?? {};
  const missing = tools.find((tool) => !isChosen(context, tool, snapshot));
  if (missing) return unavailable(`The composer does not show "${offered[missing]!.title}" as chosen.`);
  const unasked = stickyTools(context, false).find((tool) => isChosen(context, tool, snapshot));
  if (unasked) return unavailable(`"${offered[unasked]!.title}" is on, and ${title} would not switch it off.`);
  if (temporary && !products.isTemporary(new URL(snapshot.url)))
    return unavailable(`${title} did not open a temporary chat.`);
  return surfaceProblem(context, snapshot);
}

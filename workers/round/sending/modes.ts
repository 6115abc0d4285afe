import { tools as allTools, type Tool } from '../../../machines/round/modes.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import type { Look } from '../../../src/browser/page/types.ts';
import { messageOf } from '../../../src/contract/errors.ts';
import { lookUntil, until, type Scene } from '../scene.ts';

const unavailable = (message: string): Problem => ({ code: 'mode_unavailable', message });

function isChosen({ provider }: Scene, tool: Tool, { chips }: Look): boolean {
  return chips.some((chip) => new RegExp(provider.tools[tool]!.chip, 'i').test(chip));
}

function surfaceProblem({ round, provider }: Scene, { surface }: Look): Problem | null {
  const wantsWork = !!round.request.modes?.work;
  if (wantsWork === (surface === 'work')) return null;
  return unavailable(
    surface === null
      ? `${provider.title} shows this account no switch to Work.`
      : `${provider.title} would not switch to ${wantsWork ? 'Work' : 'Chat'}.`,
  );
}

/** A new chat may open on Work, which has a quota of its own: no round goes there unasked. */
export async function chooseSurface(scene: Scene, first: Look): Promise<Problem | null> {
  if (!surfaceProblem(scene, first)) return null;
  const ms = scene.pageMs / 6;
  await lookUntil(scene, ms, ({ surface }) => surface);
  const isPressed = await scene.tab.agent('pressSurface', scene.round.request.modes?.work ? 'work' : 'chat');
  return surfaceProblem(
    scene,
    await lookUntil(scene, isPressed ? ms : 0, (look) => look.hasComposer && !surfaceProblem(scene, look)),
  );
}

/** Opens the tool's menu, and returns the text of the row, once there is one. */
async function reachRow(scene: Scene, tool: Tool, row: string): Promise<string | undefined> {
  const { tab, provider, pageMs } = scene;
  await tab.agent('pressPlus', provider.tools[tool]!.opener);
  return until(scene, pageMs / 6, async () =>
    (await tab.agent('toolRows')).find((text) => new RegExp(row, 'i').test(text)),
  );
}

/** The tools that stay on until they are given up, and that the round asks for, or does not. */
function lastingTools({ provider, round }: Scene, areAsked: boolean): Tool[] {
  const asked = round.request.modes?.tools ?? [];
  return allTools.filter((tool) => provider.tools[tool]?.off && asked.includes(tool) === areAsked);
}

async function switchOff(scene: Scene, tools: Tool[]): Promise<void> {
  const { tab, provider, pageMs } = scene;
  for (const tool of tools) {
    if (!isChosen(scene, tool, await tab.agent('look'))) continue;
    const { off, opener } = provider.tools[tool]!;
    // The menu is not closed with Escape, which may stop an answer.
    if (!(await reachRow(scene, tool, off!))) await tab.agent('pressPlus', opener);
    else if (await tab.agent('pressToolRow', off!))
      await lookUntil(scene, pageMs / 6, (look) => !isChosen(scene, tool, look));
  }
}

/** Once the prompt has gone, or will not: otherwise the person's next question would spend a run of research. */
export async function putToolsBack(scene: Scene): Promise<void> {
  if (!scene.tab.page.url().startsWith('http')) return;
  // No reason to lose what has been learnt of the send: the next round gives it up.
  await switchOff(scene, lastingTools(scene, true)).catch((error) =>
    scene.services.log.warn({ round: scene.round.id }, `Cannot switch a tool off: ${messageOf(error)}`),
  );
}

async function chooseTool(scene: Scene, tool: Tool): Promise<Problem | null> {
  const { tab, provider, pageMs } = scene;
  const { title, row } = provider.tools[tool]!;
  if (isChosen(scene, tool, await tab.agent('look'))) return null;
  const label = await reachRow(scene, tool, row);
  if (label && !provider.products.unconnected.test(label)) {
    await tab.agent('pressToolRow', row);
    await lookUntil(scene, pageMs / 6, (look) => isChosen(scene, tool, look));
    return null;
  }
  await tab.agent('closeToolMenu');
  return unavailable(
    label
      ? `${title} is not connected to this account: connect it in ${provider.title}'s settings.`
      : `${provider.title}'s menu has no "${title}" here.`,
  );
}

/** After the text: a tool is a chip in the editor, and goes when that is cleared. */
export async function chooseTools(scene: Scene): Promise<Problem | null> {
  await switchOff(scene, lastingTools(scene, false));
  for (const tool of scene.round.request.modes?.tools ?? []) {
    const problem = await chooseTool(scene, tool);
    if (problem) return problem;
  }
  return null;
}

/** Read back as the latch is armed. */
export function modeProblem(scene: Scene, look: Look): Problem | null {
  const { title, products, tools: offered } = scene.provider;
  const { tools = [], temporary } = scene.round.request.modes ?? {};
  const missing = tools.find((tool) => !isChosen(scene, tool, look));
  if (missing) return unavailable(`The composer does not show "${offered[missing]!.title}" as chosen.`);
  const unasked = lastingTools(scene, false).find((tool) => isChosen(scene, tool, look));
  if (unasked) return unavailable(`"${offered[unasked]!.title}" is on, and ${title} would not switch it off.`);
  if (temporary && !products.isTemporary(new URL(look.url)))
    return unavailable(`${title} did not open a temporary chat.`);
  return surfaceProblem(scene, look);
}

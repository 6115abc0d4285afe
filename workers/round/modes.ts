import type { Tool } from '../../machines/round/modes.ts';
import type { Problem } from '../../machines/round/problems.ts';
import type { Look } from '../../src/browser/page/types.ts';
import { lookUntil, until, type Scene } from './scene.ts';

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

async function chooseTool(scene: Scene, tool: Tool): Promise<Problem | null> {
  const { tab, provider, pageMs } = scene;
  const { title, row, opener } = provider.tools[tool]!;
  if (isChosen(scene, tool, await tab.agent('look'))) return null;
  await tab.agent('pressPlus', opener);
  const label = await until(scene, pageMs / 6, async () =>
    (await tab.agent('toolRows')).find((text) => new RegExp(row, 'i').test(text)),
  );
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
  if (temporary && !products.isTemporary(new URL(look.url)))
    return unavailable(`${title} did not open a temporary chat.`);
  return surfaceProblem(scene, look);
}

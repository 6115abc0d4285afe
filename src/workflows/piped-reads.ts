import { isOwnVerb, type Fields } from '../../machines/workflow/plan.ts';
import { placeholdersIn } from '../../machines/workflow/template.ts';
import { toolNamed } from './catalog.ts';

const toolOf = (step: Fields | undefined): string =>
  (typeof step?.tool === 'string' && toolNamed(step.tool)?.name) || '';

/** How a round's arguments take the value of the step before it, which is named `name`. */
function contextFrom(step: Fields, name: string, { file = [] }: Fields): Fields | undefined {
  const tool = toolOf(step);
  if (tool === 'screenshot') return { file: [...(file as string[]), `%{${name}.path}`] };
  const prints = toolNamed(tool)?.printsContent;
  const isRead = typeof prints === 'function' ? prints(step.args as Fields) : prints;
  return isRead ? { context_text: `%{${name}}` } : undefined;
}

/** In `page.text | ask "Summarise this"`, the text is the round's context, unless the round names it or gives its own. */
export function withReadsAsContext(given: Fields[]): Fields[] {
  const steps = structuredClone(given);
  for (const [index, step] of steps.entries()) {
    const before = steps[index - 1];
    if (!before || toolNamed(toolOf(step))?.route !== 'round') continue;
    const args = step.args as Fields;
    const name = (before.as as string | undefined) ?? `piped_${index}`;
    const texts = Object.values(args)
      .flat()
      .filter((value) => typeof value === 'string');
    const isUsed = texts.flatMap(placeholdersIn).some(({ reference }) => reference?.name === name);
    // Other tools' spellings each name an attachment in their own way.
    if (toolOf(before) === 'screenshot' && !isOwnVerb(toolOf(step))) continue;
    const context = !isUsed && !('context_text' in args) && contextFrom(before, name, args);
    if (!context) continue;
    before.as = name;
    Object.assign(args, context);
  }
  return steps;
}

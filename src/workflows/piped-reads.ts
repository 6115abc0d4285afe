import { isOwnVerb, type Fields } from '../../machines/workflow/plan.ts';
import { placeholdersIn } from '../../machines/workflow/template.ts';
import { stepCommandNamed } from './step-commands.ts';

const commandNameOf = (step: Fields | undefined): string =>
  (typeof step?.tool === 'string' && stepCommandNamed(step.tool)?.name) || '';

/** The arguments that pass the previous step's value, kept under `name`, to a round. */
function contextFrom(step: Fields, name: string, { file = [] }: Fields): Fields | undefined {
  const tool = commandNameOf(step);
  if (tool === 'screenshot') return { file: [...(file as string[]), `%{${name}.path}`] };
  const prints = stepCommandNamed(tool)?.printsContent;
  const isRead = typeof prints === 'function' ? prints(step.args as Fields) : prints;
  return isRead ? { context_text: `%{${name}}` } : undefined;
}

/**
 * In `page.text | ask "Summarise this" | file.write out.md`, the text is the round's context and the answer is the file's
 * content, unless the step names that value or gives its own.
 */
export function withReadsAsContext(given: Fields[]): Fields[] {
  const steps = structuredClone(given);
  for (const [index, step] of steps.entries()) {
    const before = steps[index - 1];
    if (!before) continue;
    const args = step.args as Fields;
    const name = (before.as as string | undefined) ?? `piped_${index}`;
    if (commandNameOf(step) === 'file.write' && !('content' in args)) [before.as, args.content] = [name, `%{${name}}`];
    if (stepCommandNamed(commandNameOf(step))?.route !== 'round') continue;
    const texts = Object.values(args)
      .flat()
      .filter((value) => typeof value === 'string');
    const isUsed = texts.flatMap(placeholdersIn).some(({ reference }) => reference?.name === name);
    // A screenshot is not piped to a compat command, since each has its own field for attachments.
    if (commandNameOf(before) === 'screenshot' && !isOwnVerb(commandNameOf(step))) continue;
    const context = !isUsed && !('context_text' in args) && contextFrom(before, name, args);
    if (!context) continue;
    before.as = name;
    Object.assign(args, context);
  }
  return steps;
}

import type { Frame } from 'playwright-core';
import type { Fields, Json } from '../../../machines/workflow/plan.ts';
import type { TargetDescription } from '../../../src/browser/injected/tools/targets/describe.ts';
import type { CommandTab } from '../../../src/browser/sessions/command-tab.ts';
import type { Policy } from '../../../src/contract/policy.ts';
import type { RecordInfo } from '../../../src/contract/workflows/recording-views.ts';
import { addressOf } from '../../../src/engine/tabs/url.ts';
import type { FilledField, RecordedArguments } from '../../../src/playbooks/arguments.ts';
import type { RecordedEvent, RecordedStep, Recording } from '../../../src/playbooks/recording.ts';
import { asLiteral, namesIn, placeholderFor } from '../../../src/playbooks/templates.ts';

/** Something that a command or a person did, as it was seen. It holds what was typed, so it is never written. */
export interface Action extends Pick<RecordedStep, 'tool' | 'effect'> {
  /** The command's other fields. */
  args: Fields;
  /** The elements that it acts on, by the field that names each. */
  targets: Record<string, TargetDescription>;
  frames: TargetDescription[];
  /** The value that becomes an argument: the command's field for it, and the argument if it has one already. */
  supplied?: { as: string; value: string; field: FilledField; argument?: string };
}

/** The part of a `Capture` to which its watchers report. */
export interface CaptureLog {
  readonly recording: Recording;
  readonly info: RecordInfo;
  readonly args: RecordedArguments;
  readonly ended: AbortSignal;
  readonly isCommandRunning: boolean;
  readonly policies: Policy[];
  /** Whether a policy refuses one of these addresses. If so, the recording says that something is missing. */
  leavesOut(...addresses: string[]): boolean;
  add(event: RecordedEvent): void;
  addOnce(event: RecordedEvent): void;
  addActions(described: Promise<Action[]>): void;
}

export const leftOut = (what: string): RecordedEvent => ({ type: 'note', text: `${what} was left out.` });

/** The element that holds each frame around this one, outermost first. */
export async function ownersOf(tab: CommandTab, frame: Frame): Promise<TargetDescription[]> {
  const parent = frame.parentFrame();
  if (!parent) return [];
  for (const { ref, description } of await tab.script(parent, 'frameOwners')) {
    await using owner = await tab.handleOf(parent, ref);
    if ((await owner.contentFrame()) === frame) return [...(await ownersOf(tab, parent)), description];
  }
  throw new Error('The frame has no element that can be named.');
}

/** The events that stand for an action: its step, with a placeholder for each value, or a note that it was left out. */
export function eventsOf(action: Action, recorded: RecordedArguments): RecordedEvent[] {
  const { tool, effect, supplied } = action;
  const notes: RecordedEvent[] = [];
  const argument = supplied && (supplied.argument ?? recorded.fill(supplied.field, supplied.value));

  function selectorOf({ selectors, byParts, position }: TargetDescription): string {
    const templatesOf = (some: string[]): string[] => some.flatMap((one) => recorded.selector(one, argument) ?? []);
    const [best] = templatesOf(selectors);
    const typed = [best ?? '', ...templatesOf(byParts)].find((template) => namesIn(template).length > 0);
    if (typed ?? best) return (typed ?? best)!;
    notes.push({ type: 'note', text: `The target of a ${tool} has no name, so it is saved by position: ${position}` });
    return asLiteral(position);
  }

  function templateOf(value: Json, field: string): Json | undefined {
    if (Array.isArray(value)) {
      const items = value.map((item) => templateOf(item, field));
      return items.includes(undefined) ? undefined : (items as Json[]);
    }
    if (typeof value !== 'string') return typeof value === 'object' ? undefined : value;
    if (field === 'url' && /^https?:/.test(addressOf(value))) return recorded.url(addressOf(value));
    return recorded.isSensitive(value) ? undefined : recorded.text(value);
  }

  if ('x' in action.args || 'from_x' in action.args)
    notes.push({ type: 'note', text: `A ${tool} is saved by its coordinates.` });
  const args: Fields = {};
  for (const [field, target] of Object.entries(action.targets)) args[field] = selectorOf(target);
  if (argument) args[supplied.as] = placeholderFor(argument);
  for (const [field, value] of Object.entries(action.args)) {
    const template = templateOf(value, field);
    if (template === undefined) return [leftOut(`A ${tool}, whose ${field} may be a credential,`)];
    args[field] = template;
  }
  return [{ type: 'step', tool, args, effect, frames: action.frames.map(selectorOf) }, ...notes];
}

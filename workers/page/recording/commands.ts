import type { Fields } from '../../../machines/workflow/plan.ts';
import type { TargetDescription } from '../../../src/browser/injected/tools/targets/describe.ts';
import { fieldsOf } from '../../../src/contract/describe.ts';
import { actionFields } from '../../../src/contract/page/action.ts';
import { effectOf, type PageCommand } from '../../../src/contract/page/define.ts';
import type { ElementInput } from '../../../src/contract/page/fields.ts';
import { onPageCommands } from '../../../src/contract/page/index.ts';
import type { LocateQuery } from '../../../src/contract/page/read-views.ts';
import { targetFields } from '../../../src/contract/tabs/fields.ts';
import { NAMED_KEY } from '../../../src/engine/activity.ts';
import type { FilledField } from '../../../src/playbooks/arguments.ts';
import { queryOf, scopeOf } from '../element.ts';
import type { PageCall } from '../page-call.ts';
import { retryBriefly } from '../pointer.ts';
import { ownersOf, type Action } from './steps.ts';

const MOVES = /^(go|back|forward|tab\.reload|hover|scroll(\.(top|bottom|to))?|wait\.(?!pixels)\w+)$/;
const ACTS = /^(click|type|fill|clear|paste|key|select|check|uncheck|form\.fill|upload|drag|dialog\.(accept|dismiss))$/;
/** The commands that are about the whole tab, whichever frame has been chosen. */
const OF_TAB = /^(go|back|forward|tab\.reload|screenshot|dialog\.\w+|wait\.(url|network|human))$/;

/** For each command that takes a value from its user, the field that has it. */
const SUPPLIED: Record<string, string> = {
  type: 'text',
  paste: 'text',
  fill: 'value',
  select: 'values',
  upload: 'files',
  search: 'term',
  'dialog.accept': 'text',
};
const ELEMENT_FIELDS = ['target', 'ref', 'selector', 'into'];
const AT_FOCUS = ['type', 'paste', 'key'];
const SCROLL_WAYS = /^(up|down|left|right|top|bottom)$/;

/** What a command means to a recording. `unsupported` may change something, and has no step. */
export function recordedEffectOf(command: PageCommand, input: Fields): Action['effect'] | 'unsupported' | 'ignored' {
  const { name, topic, printsContent } = command;
  if (name.startsWith('locate.') && input.action)
    return input.action === 'text' ? 'reads' : input.action === 'hover' ? 'moves' : 'acts';
  if (MOVES.test(name)) return 'moves';
  if (ACTS.test(name)) return 'acts';
  // Each step names its own frames.
  if (/^frame\.(switch|main)$/.test(name)) return 'ignored';
  if (effectOf(command, input) !== 'reads') return 'unsupported';
  return name === 'screenshot' || (topic === 'look' && printsContent === true) ? 'reads' : 'ignored';
}

/** The fields that were given and that belong in a step: not those that name the tab, or a file on this machine. */
function ownFields(command: PageCommand, input: Fields): Fields {
  const schemas = fieldsOf(command);
  const isOwn = ([field, value]: [string, unknown]): boolean =>
    value !== undefined &&
    field in schemas &&
    (field === 'timeout' || !(field in targetFields || field in actionFields)) &&
    !schemas[field]!.path &&
    JSON.stringify(value) !== JSON.stringify(schemas[field]!.default);
  return Object.fromEntries(Object.entries(input).filter(isOwn));
}

const asGiven = (selector: string): TargetDescription => ({
  selectors: [selector],
  byParts: [],
  position: ':root',
  names: [],
  isSecret: false,
  isField: false,
  isToggle: false,
});

/** Describes the element that a command names. A read or a wait keeps its own selector, and only a ref is replaced. */
async function describe(call: PageCall, element: ElementInput, tool: string, effect: Action['effect']) {
  const named = queryOf(element);
  const given = named && !('ref' in named) ? (element.target ?? element.selector) : undefined;
  if (given && (effect === 'reads' || tool.startsWith('wait.'))) return { frame: call.frame, target: asGiven(given) };
  const { frame, query } = await scopeOf(call, element);
  if (!query && !AT_FOCUS.includes(tool)) return { frame, target: null };
  const use = effect === 'reads' ? 'read' : tool in SUPPLIED ? 'fill' : 'press';
  const attempt = () => call.tab.script(frame, 'describeCommandTarget', query, use);
  const target = await (call.task.recording ? retryBriefly(call, attempt) : attempt());
  if (target && given && frame === call.frame) target.selectors.push(given);
  return { frame, target };
}

function suppliedBy(tool: string, input: Fields, target: TargetDescription | null, isSecret: boolean) {
  const as = SUPPLIED[tool];
  const given = as === undefined ? undefined : input[as];
  // A checkbox's state, and a choice of several options, stay as they are.
  const isFixed = Array.isArray(given) ? given.length > 1 : tool === 'fill' && !!target?.isToggle;
  if (as === undefined || (tool !== 'upload' && isFixed) || (given === undefined && tool !== 'paste')) return undefined;
  const field: FilledField = {
    names: [...(target?.names ?? []), ...(tool === 'search' || tool === 'upload' ? [as] : [])],
    isSecret: isSecret || !!target?.isSecret,
    kind: tool === 'upload' ? 'files' : tool === 'select' ? 'choice' : undefined,
  };
  return { as, field, value: tool === 'upload' ? '' : String([given ?? ''].flat()[0] as string) };
}

/** The command that a `locate.*` with an action comes to, on the element that it finds. */
async function locatedAction(name: string, input: Fields, call: PageCall): Promise<[PageCommand, Fields]> {
  const { role, exact, ...words } = input as Record<'role' | 'name' | 'text' | 'label', string | undefined> & Fields;
  const by = name.slice('locate.'.length) as LocateQuery['by'];
  const wanted = { by, role: role?.toLowerCase(), text: words.name ?? words.text ?? words.label, exact: !!exact };
  const { matches } = await call.tab.script(call.frame, 'locate', { ...wanted, all: false }, 1, false);
  const tool = input.action === 'text' ? 'page.text' : (input.action as 'click');
  return [
    onPageCommands[tool] as PageCommand,
    { ref: matches[0]!.ref, ...(input.action === 'fill' && { value: input.value! }) },
  ];
}

/**
 * What a command is about to do, or a description of what cannot be recorded. It is asked before the command runs,
 * since the command may remove its target.
 */
export async function actionsOf(
  command: PageCommand,
  input: Fields,
  call: PageCall,
  hasSecretInput = false,
): Promise<Action[] | string> {
  const { name: tool } = command;
  const effect = recordedEffectOf(command, input);
  if (effect === 'ignored') return [];
  if (tool === 'form.fill') {
    const fill = onPageCommands.fill as PageCommand;
    const each = (input.data as Fields[]).map((field) => actionsOf(fill, field, call, hasSecretInput));
    return (await Promise.all(each)).flat() as Action[];
  }
  if (effect === 'unsupported' || (hasSecretInput && !(tool in SUPPLIED))) return `The command ${tool}`;
  if (tool.startsWith('locate.') && input.action)
    return actionsOf(...(await locatedAction(tool, input, call)), call, hasSecretInput);
  if (tool === 'scroll' && !SCROLL_WAYS.test(input.direction as string))
    return actionsOf(onPageCommands['scroll.to'] as PageCommand, { target: input.direction! }, call);

  const elements = tool === 'drag' ? ['from', 'to'].filter((field) => input[field]) : ['target'];
  const args = ownFields(command, input);
  for (const field of [...ELEMENT_FIELDS, ...elements]) delete args[field];
  const action: Action = { tool, effect, args, targets: {}, frames: [] };
  let frame = call.frame;
  for (const field of elements) {
    const { target, ref, selector = input.into } = field === 'target' ? input : ({ target: input[field] } as Fields);
    const found = await describe(call, { target, ref, selector } as ElementInput, tool, effect);
    if (found.target) action.targets[field in command.input.shape ? field : 'selector'] = found.target;
    frame = found.frame;
  }
  const { target = null } = action.targets;
  if (tool === 'key' && !NAMED_KEY.test(input.key as string) && target?.isField) return 'A key that types into a field';
  action.supplied = suppliedBy(tool, input, target, hasSecretInput);
  if (action.supplied) delete args[action.supplied.as];
  if (!OF_TAB.test(tool)) action.frames = await ownersOf(call.tab, frame);
  return [action];
}

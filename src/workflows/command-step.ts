import { z } from 'zod';
import { coerceField } from '../../machines/workflow/coerce.ts';
import { isOwnVerb } from '../../machines/workflow/plan.ts';
import type { CommandStep, Fields, Json, Retry, Syntax } from '../../machines/workflow/plan.ts';
import { parseInput } from '../contract/define.ts';
import { parseDuration } from '../contract/duration.ts';
import { messageOf } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';
import { isSecretWord } from './arguments.ts';
import { fieldName, refusalOf, toolNamed, toolNames, type Tool } from './catalog.ts';
import { checkTemplate, flaw, within, type Place } from './name-scope.ts';
import type { kinds } from './schema.ts';
import { suggestion } from './source.ts';

type Written = z.infer<typeof kinds.tool>;

const FIRST_RETRY_MS = 1000;
/** The run itself queues and awaits a round. */
const notForRounds = ['detach', 'again', 'timeout', 'batch', 'dry_run', 'copy'];
/** These run a local command, and a workflow may be a stranger's or hold a page's text. */
const shellFields = ['verify_cmd', 'repo'];

export function toolAt(name: string, place: Place): Tool {
  const at = within(place, 'tool');
  const refusal = refusalOf(name);
  if (refusal) throw flaw(at, `"${name}" cannot be a step.`, refusal);
  if (name.startsWith('semantic.'))
    throw flaw(at, 'surf has no semantic steps.', 'Find the element with locate.role or locate.text.');
  const tool = toolNamed(name);
  if (tool) return tool;
  throw flaw(at, `There is no command "${name}".`, suggestion(name, toolNames(), 'See the commands in: surf --help'));
}

function checkLiteral(tool: Tool, field: string, value: Json, place: Place): void {
  try {
    const input = z.object({ [field]: tool.input.shape[field] });
    parseInput({ name: tool.name, input }, { [field]: coerceField(value, tool.fields[field]) });
  } catch (error) {
    const why = messageOf(error).replace(/^--[\w-]+: /, '');
    throw flaw(place, `"${field}" is wrong: ${why}`, `See: surf ${tool.name} --help`);
  }
}

function argumentsOf(tool: Tool, given: Fields, place: Place): Fields {
  const args: Fields = { ...tool.implied };
  const help = `See: surf ${tool.name} --help`;
  for (const [written, template] of Object.entries(given)) {
    const at = within(place, 'args', written);
    const field = fieldName(written);
    if (!Object.hasOwn(tool.fields, field))
      throw flaw(at, `${tool.name} has no "${written}".`, suggestion(field, Object.keys(tool.fields), help));
    if (isOwnVerb(tool.name) && notForRounds.includes(field))
      throw flaw(
        at,
        `A round that is a step takes no "${written}".`,
        'The run waits for it. Bound it with "deadline".',
      );
    if (shellFields.includes(field))
      throw flaw(at, `A step takes no "${written}": a workflow runs no shell.`, 'Verify the files after the run.');
    const used = checkTemplate(template, at);
    const secret = used.find((name) => place.names.get(name));
    if (secret && tool.route !== 'page')
      throw flaw(
        at,
        `"${secret}" is a secret, and ${tool.name} would store it.`,
        'Give it only to browser commands, or declare it with "secret": false.',
      );
    // As a structure, each part of it is escaped in its own language.
    const isJsonText = tool.syntax[field] === 'json' && typeof template === 'string' && /^\s*[[{]/.test(template);
    args[field] = isJsonText ? ((parseJson(template) as Json | undefined) ?? template) : template;
    if (used.length === 0 && template !== null) checkLiteral(tool, field, template, at);
  }
  const isMute = isOwnVerb(tool.name) && !('prompt' in args || 'input' in args);
  const missing = isMute ? 'prompt' : tool.required.find((field) => !(field in args));
  if (missing) throw flaw(place, `${tool.name} needs "${missing}".`, help);
  return args;
}

function retryOf(given: NonNullable<Written['retry']>): Retry {
  const { times, delay, factor = 2 } = typeof given === 'number' ? { times: given, delay: undefined } : given;
  return { times, delayMs: delay === undefined ? FIRST_RETRY_MS : parseDuration(delay), factor };
}

/** A body that is written as text has the language that it looks to have. */
function bodySyntax({ body }: Fields): Record<string, Syntax> {
  if (typeof body !== 'string') return {};
  return /^\s*[[{]/.test(body) ? { body: 'json' } : /^[\w.[\]-]+=/.test(body) ? { body: 'form' } : {};
}

export function commandStep(tool: Tool, written: Written, place: Place): CommandStep {
  const args = argumentsOf(tool, written.args ?? {}, place);
  const isGet = tool.name === 'request' && /^"(get|head)"$/i.test(JSON.stringify(args.method ?? 'GET'));
  const repeatable = written.repeatable ?? (tool.repeatable || isGet);
  if (written.retry && !repeatable && tool.route !== 'round')
    throw flaw(
      within(place, 'retry'),
      `${tool.name} may change something, so it is not tried again.`,
      'If doing it twice does no harm, say so with "repeatable": true.',
    );
  const syntax = Object.keys(args).flatMap((field) =>
    tool.syntax[field] === 'text' ? [] : [[field, tool.syntax[field]]],
  );
  const isPassword = Object.keys(args).some(
    (field) => tool.syntax[field] === 'selector' && isSecretWord(JSON.stringify(args[field])),
  );
  return {
    kind: 'command',
    tool: tool.name,
    route: tool.route,
    args,
    syntax: { ...Object.fromEntries(syntax), ...(tool.name === 'request' && bodySyntax(args)) },
    repeatable,
    retry: written.retry ? retryOf(written.retry) : undefined,
    hides: isPassword ? ['text', 'value'] : undefined,
  };
}

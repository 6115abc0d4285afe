import { z } from 'zod';
import { coerceField } from '../../machines/workflow/coerce.ts';
import {
  isOwnVerb,
  type CommandStep,
  type Fields,
  type Json,
  type Retry,
  type Syntax,
} from '../../machines/workflow/plan.ts';
import { messageOf } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';
import { fieldsOf } from '../contract/describe.ts';
import { parseDuration } from '../contract/duration.ts';
import { parseInput } from '../contract/parse-input.ts';
import { isSecretWord } from './arguments.ts';
import { checkTemplate, within, type Location } from './location.ts';
import type { stepSchemas } from './schema.ts';
import { errorAt, suggestion } from './source.ts';
import {
  fieldName,
  helpFor,
  refusalOf,
  stepCommandNamed,
  stepCommandNames,
  type StepCommand,
} from './step-commands.ts';

type Written = z.infer<typeof stepSchemas.tool>;

const FIRST_RETRY_MS = 1000;

export function stepCommandAt(name: string, location: Location): StepCommand {
  const at = within(location, 'tool');
  const refusal = refusalOf(name);
  if (refusal) throw errorAt(at, `"${name}" cannot be a step.`, refusal);
  const tool = stepCommandNamed(name);
  if (tool) return tool;
  const hint = suggestion(name, stepCommandNames(), 'See the commands in: surf --help');
  throw errorAt(at, `There is no command "${name}".`, hint);
}

function checkLiteral(tool: StepCommand, field: string, value: Json, location: Location): void {
  try {
    const input = z.object({ [field]: tool.input.shape[field] });
    parseInput({ name: tool.name, input }, { [field]: coerceField(value, tool.fields[field]) });
  } catch (error) {
    const why = messageOf(error).replace(/^--[\w-]+: /, '');
    throw errorAt(location, `"${field}" is wrong: ${why}`, helpFor(tool));
  }
}

function argumentsOf(tool: StepCommand, given: Fields, location: Location): Fields {
  const args: Fields = { ...tool.implied };
  const help = helpFor(tool);
  for (const [written, template] of Object.entries(given)) {
    const at = within(location, 'args', written);
    const field = fieldName(written);
    if (!Object.hasOwn(tool.fields, field))
      throw errorAt(at, `${tool.name} has no "${written}".`, suggestion(field, Object.keys(tool.fields), help));
    const { notInStep } = fieldsOf(tool)[field]!;
    if (isOwnVerb(tool.name) && notInStep === 'runWaits')
      throw errorAt(
        at,
        `A round that is a step takes no "${written}".`,
        'The run waits for it. Bound it with "deadline".',
      );
    // A workflow may be a stranger's, or hold a page's text.
    if (notInStep === 'runsShell')
      throw errorAt(at, `A step takes no "${written}": a workflow runs no shell.`, 'Verify the files after the run.');
    const used = checkTemplate(template, at);
    const secret = used.find((name) => location.names.get(name));
    if (secret && tool.route !== 'page')
      throw errorAt(
        at,
        `"${secret}" is a secret, and ${tool.name} would store it.`,
        'Give it only to browser commands, or declare it with "secret": false.',
      );
    if (secret && tool.name.startsWith('semantic.') && field !== 'input')
      throw errorAt(
        at,
        `"${secret}" is a secret, and a model would be sent it.`,
        'Give it as an "input" of semantic.act.',
      );
    // JSON text is parsed now, so that a value that is put into it later is escaped for the part that it lands in.
    const isJsonText = tool.syntax[field] === 'json' && typeof template === 'string' && /^\s*[[{]/.test(template);
    args[field] = isJsonText ? ((parseJson(template) as Json | undefined) ?? template) : template;
    if (used.length === 0 && template !== null) checkLiteral(tool, field, template, at);
  }
  const lacksPrompt = isOwnVerb(tool.name) && !('prompt' in args || 'input' in args);
  const missing = lacksPrompt ? 'prompt' : tool.required.find((field) => !(field in args));
  if (missing) throw errorAt(location, `${tool.name} needs "${missing}".`, help);
  return args;
}

function retryOf(given: NonNullable<Written['retry']>): Retry {
  const { times, delay, factor = 2 } = typeof given === 'number' ? { times: given, delay: undefined } : given;
  return { times, delayMs: delay === undefined ? FIRST_RETRY_MS : parseDuration(delay), factor };
}

/** Guesses whether a request's text body is JSON or a form, which decides how values in it are escaped. */
function bodySyntax({ body }: Fields): Record<string, Syntax> {
  if (typeof body !== 'string') return {};
  return /^\s*[[{]/.test(body) ? { body: 'json' } : /^[\w.[\]-]+=/.test(body) ? { body: 'form' } : {};
}

export function commandStep(tool: StepCommand, written: Written, location: Location): CommandStep {
  const args = argumentsOf(tool, written.args ?? {}, location);
  const isGet = tool.name === 'request' && /^"(get|head)"$/i.test(JSON.stringify(args.method ?? 'GET'));
  const repeatable = written.repeatable ?? (tool.repeatable || isGet);
  if (written.retry && !repeatable && tool.route !== 'round')
    throw errorAt(
      within(location, 'retry'),
      `${tool.name} may change something, so it is not tried again.`,
      'If doing it twice does no harm, say so with "repeatable": true.',
    );
  const syntax = Object.keys(args).map((field) => [field, tool.syntax[field]!] as const);
  const isPassword = syntax.some(([field, kind]) => kind === 'selector' && isSecretWord(JSON.stringify(args[field])));
  const escaped = Object.fromEntries(syntax.filter(([, kind]) => kind !== 'text'));
  return {
    kind: 'command',
    tool: tool.name,
    route: tool.route,
    args,
    syntax: { ...escaped, ...(tool.name === 'request' && bodySyntax(args)) },
    repeatable,
    retry: written.retry ? retryOf(written.retry) : undefined,
    hides: isPassword ? ['text', 'value'] : undefined,
  };
}

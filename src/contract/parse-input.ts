import { z } from 'zod';
import { misuse } from '../base/errors.ts';
import { flagOf } from '../base/shell-quote.ts';
import type { Command } from './define.ts';

/** What a flag takes, in a person's words rather than the validator's. */
function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_value':
      return `expected one of: ${issue.values.join(', ')}`;
    case 'invalid_type':
      return issue.expected === 'number' || issue.expected === 'int' ? 'expected a whole number' : undefined;
    case 'too_small':
      return issue.origin === 'string' ? 'expected a value' : `expected at least ${issue.minimum}`;
    case 'too_big':
      return `expected at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : ''}`;
    default:
      return undefined;
  }
}

/** The input with a word in its listed spelling, if all that is wrong with that word is its case. */
function respelt(input: object, issue: z.core.$ZodIssue | undefined): object | undefined {
  if (issue?.code !== 'invalid_value' || issue.path.length !== 1) return undefined;
  const [field] = issue.path as [string];
  const typed = (input as Record<string, unknown>)[field];
  const word = typeof typed === 'string' && issue.values.find((one) => one === typed.toLowerCase());
  return word ? { ...input, [field]: word } : undefined;
}

export function parseInput<Input extends z.ZodObject>(
  command: Pick<Command<Input>, 'name' | 'positionals' | 'input'>,
  input: unknown,
): z.output<Input> {
  const parsed = command.input.safeParse(input, { error: expectation });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const corrected = respelt(input as object, issue);
  if (corrected) return parseInput(command, corrected);
  const field = String(issue?.path[0] ?? '');
  const spelt = command.positionals?.includes(field) ? field.toUpperCase() : flagOf(field);
  throw misuse(command.name, `${field ? `${spelt}: ` : ''}${issue?.message}.`);
}

import { inFence } from '../../base/answers/fences.ts';

const QUOTED_CHARS = 300;

/** What a prompt ends in if its answer must match a schema. */
export const schemaInstruction = (schema: string): string =>
  `Answer with one JSON value that matches this JSON Schema, whole and without comments, in one \`json\` code block. Do not repeat the schema.\n\n${inFence(schema, 'json')}`;

/** Asks for an answer again. It says which, since another round may have used the conversation in between. */
export function repairPrompt(title: string, answer: string, problem: string, schema: string): string {
  const opening = JSON.stringify(answer.slice(0, QUOTED_CHARS).toWellFormed());
  return [
    problem,
    `I mean your answer to my message that begins ${JSON.stringify(title)}. It begins ${opening}.`,
    `Give it again, corrected, and nothing else. ${schemaInstruction(schema)}`,
  ].join('\n\n');
}

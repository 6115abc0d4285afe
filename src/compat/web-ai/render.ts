import { dryRun } from '../../client/enqueue.ts';
import { prepare } from '../../client/prepare.ts';
import { defineCompatCommand, report, roundTraits, type Host } from '../compat-command.ts';
import { askInputOf, questionFlags, type Question } from './question.ts';
import { assertGrokTakes } from './vendors.ts';

async function renderMessage(flags: Question, host: Host, transport?: 'inline') {
  const asked = askInputOf(flags);
  const prepared = await prepare({ ...asked, ...(asked.files && transport && { transport }), dry_run: true }, host);
  const { provider, message, context } = await dryRun('ask', prepared, host);
  return {
    ok: true,
    vendor: provider,
    composerText: message,
    estimatedChars: message.length,
    estimatedTokens: context?.tokens ?? 0,
    transport: context?.attachment ? 'upload' : 'inline',
    files: context?.files ?? [],
  };
}

const renderCommand = (name: string, summary: string, example: string, transport?: 'inline') =>
  defineCompatCommand({
    name,
    summary,
    example: `surf ${name} ${example}`,
    ...roundTraits.reads,
    input: questionFlags,
    async run(flags, host) {
      // `context-render` only shows the package, so it does not matter which site it is for.
      if (!transport) assertGrokTakes(flags);
      const rendered = await renderMessage(flags, host, transport);
      return report({ ...rendered, status: 'rendered' }, rendered.composerText);
    },
  });

const WITH_FILES = '--prompt "Review these files" --context-from-files "src/*.ts"';

export const render = renderCommand('web-ai render', 'Print the message that would be typed.', '--prompt "hello"');
export const contextRender = renderCommand(
  'web-ai context-render',
  'Print the message with the whole text of its context.',
  WITH_FILES,
  'inline',
);

export const contextDryRun = defineCompatCommand({
  name: 'web-ai context-dry-run',
  summary: 'List the files that would be sent, with their sizes.',
  example: `surf web-ai context-dry-run ${WITH_FILES}`,
  ...roundTraits.reads,
  input: questionFlags,
  async run(flags, host) {
    const { composerText: _, ...found } = await renderMessage(flags, host);
    const lines = found.files.map(({ tokens, path }) => `${tokens}\t${path}`);
    const total = `${found.files.length} files, about ${found.estimatedTokens} tokens, ${found.transport}`;
    return report({ ...found, status: 'dry-run' }, [...lines, total].join('\n'));
  },
});

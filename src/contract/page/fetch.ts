import { defineCommand, toggle } from '../define.ts';
import { cutNote, withTarget } from './define.ts';
import { fetched, fetchFields } from './read.ts';
import { presets } from '../traits.ts';

const traits = presets({ topic: 'look', step: 'page', needsStore: false });

export const pageFetch = defineCommand({
  name: 'page.fetch',
  summary: 'Fetch an address from inside a page, with its login. If no tab matches, one is opened for the purpose.',
  example: 'surf page.fetch https://example.com/api/me --out me.json',
  printsContent: true,
  positionals: ['url'],
  ...traits.reads,
  input: withTarget({ ...fetchFields, keep: toggle('Keep a tab that was opened for it') }),
  output: fetched,
  text: (output) =>
    output.path
      ? `Saved ${output.path} (status ${output.status}, ${output.total_bytes} bytes).`
      : `${output.status < 300 ? '' : `Status ${output.status}\n`}${output.text}${cutNote(output)}`,
});

import { readFileSync } from 'node:fs';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { roundMachine } from '../../machines/round/machine.ts';
import { generatedPages, withDiagram } from '../../scripts/docs.ts';

test('the generated docs are up to date', () => {
  for (const [file, text] of generatedPages()) expect(readFileSync(file, 'utf8'), 'Run: npm run docs').toBe(text);
});

test('the diagram reaches every step, replaces only what is marked, and is left alone by the formatter', async () => {
  const page = withDiagram('Before\n\n<!-- machine:start -->\nstale\n<!-- machine:end -->\n\nAfter\n');

  for (const step of Object.keys(roundMachine.states)) expect(page).toContain(`--> ${step}`);
  expect(page).toMatch(/^Before\n\n<!-- machine:start -->\n\n```mermaid\n[^]+<!-- machine:end -->\n\nAfter\n$/);
  expect(await format(page, { parser: 'markdown' })).toBe(page);
});

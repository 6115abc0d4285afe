import { allProviders } from '../../src/providers/index.ts';
import type { Conditions } from '../../src/simulator/conditions.ts';

/** All that a page's Markdown would change: JSON outside a fence, maths, and a table with no padding. */
export const EXACT_ANSWER = [
  '{"path": "src/__init__.py", "glob": "*.ts*", "quote": "a \\"b\\" é🙂"}',
  'So $x_1^2$ and \\(a_i * b_i\\):',
  '$$\\frac{a}{b}$$',
  '|a|b|\n|-|-|\n|1|2|',
  '* one\n*  two',
].join('\n\n');

const TRANSPORT_COUNTS: Record<string, number> = { gemini: 3, claude: 2, grok: 2, perplexity: 2, deepseek: 2 };

/** The sites that answer in text. */
export const chatSites = allProviders().filter(({ products }) => !products.exportSteps);

/** Each format that one of them speaks in the simulator. */
export const transports = chatSites.flatMap(({ name: provider }) =>
  (['newest', 'older', 'oldest'] satisfies Conditions['transport'][])
    .slice(0, TRANSPORT_COUNTS[provider] ?? 1)
    .map((transport) => ({ provider, transport })),
);

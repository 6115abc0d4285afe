import { common, createLowlight } from 'lowlight';

/* The worker that highlights code. A grammar can be slow on odd text, and must not freeze the page. */

export interface Job {
  code: string;
  language: string;
}

/** Text, or a span with its classes and contents. The page makes elements of these, so no markup passes. */
export type Span = string | { className: string; spans: Span[] };

const highlighter = createLowlight(common);
highlighter.registerAlias({ json: ['jsonl', 'json5'], xml: ['vue', 'svelte'] });

type TreeNode = ReturnType<typeof highlighter.highlight>['children'][number];

function spanOf(node: TreeNode): Span {
  if (node.type !== 'element') return 'value' in node ? node.value : '';
  return { className: (node.properties.className as string[]).join(' '), spans: node.children.map(spanOf) };
}

addEventListener('message', ({ data: { code, language }, ports: [reply] }: MessageEvent<Job>) => {
  const isKnown = highlighter.registered(language);
  reply!.postMessage(isKnown ? highlighter.highlight(language, code).children.map(spanOf) : [code]);
});

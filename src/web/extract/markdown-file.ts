import MarkdownIt from 'markdown-it';
import { noMetadata, type Content, type ExtractOptions } from './content.ts';
import { describe, linksOf } from './describe.ts';
import { fragmentTree } from './fragment.ts';
import { simplify } from './simplify.ts';
import { withinLimits } from './time-limit.ts';

const FRONT_MATTER = /^---\r?\n(?=[\w-]+:)[^]*?\n---\r?\n/;

/** A Markdown file as it is. It is rendered only for the other formats and for its records. */
export function extractMarkdown(source: string, { url, format }: ExtractOptions): Content {
  return withinLimits(() => {
    const frontMatter = FRONT_MATTER.exec(source)?.[0] ?? '';
    const tree = fragmentTree(new MarkdownIt({ html: true }).render(source.slice(frontMatter.length)));
    const described = describe(simplify(tree, url), format === 'markdown' ? 'text' : format);
    return {
      kind: 'text',
      title: /^title: *(["']?)(.+)\1$/m.exec(frontMatter)?.[2] ?? described.headings[0]?.text ?? '',
      ...described,
      content: format === 'markdown' ? source : described.content,
      metadata: noMetadata(),
      links: linksOf(tree, url),
      warnings: [],
    };
  });
}

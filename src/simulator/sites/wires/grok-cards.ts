import { numberOf, withLinks } from '../../citations.ts';
import type { Source } from '../../conversation.ts';
import { SEARCH } from './field-values.ts';

// What Grok's JSON lines have in common on grok.com and x.com: a citation is a tag in the text that names a card.

const cardId = (sources: Source[], source: Source): string => `c${numberOf(sources, source)}f0a2`;

export const TOOL_CARD = `<xai:tool_usage_card><xai:tool_name>web_search</xai:tool_name><xai:tool_args>${SEARCH.query}</xai:tool_args></xai:tool_usage_card>`;

export const citationTag = (sources: Source[], source: Source): string =>
  `<grok:render card_id="${cardId(sources, source)}" card_type="citation_card" type="render_inline_citation"><argument name="citation_id">${numberOf(sources, source)}</argument></grok:render>`;

/** Each card is JSON in a string. */
export const citationCards = (sources: Source[]): string[] =>
  sources.map((source) => JSON.stringify({ id: cardId(sources, source), cardType: 'citation_card', ...source }));

export const resolveTags = (text: string, cards: string[]): string =>
  withLinks(text, /<grok:render card_id="(\w+)".*?<\/grok:render>/g, (id) =>
    cards.map((card) => JSON.parse(card) as Source & { id: string }).find((card) => card.id === id),
  );

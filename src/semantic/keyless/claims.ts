import type { Chunk, Observation } from '../../contract/page/observation.ts';
import { fold, wordsIn } from '../../web/search/words.ts';

const set = (list: string): Set<string> => new Set(list.split(' '));

/** Words that a statement may have or lack, and still say the same. No word of time or doubt is among them. */
const FILLER = set('the a an your my is are was were has have been successfully now');
const NEGATIONS = set("not isn't aren't wasn't weren't hasn't haven't couldn't");
const OPENS = ['open', 'open page', 'go to', 'go to page', 'navigate to', 'navigate to page'];
const FILLS = ['fill', 'fill in', 'fill field', 'fill in field', 'enter'];
const SENTENCE_END = /\n|(?<=[.!?])\s+|(?<=[。！？])/;
/** A question, a quotation, a control's name, or the start of something longer. */
const NO_STATEMENT = /[?？"“”«»„[\]…:]|\.\.\./;

/** A statement as its words, less filler, and whether it is denied. */
function meaningOf(statement: string) {
  const words = wordsIn(fold(statement).replaceAll('could not be', 'not').replaceAll("couldn't be", 'not'));
  const kept = words.filter((word) => !FILLER.has(word) && !NEGATIONS.has(word));
  const symbols = statement.match(/[\p{Sc}\p{Sm}%✗✘❌]|-(?=\d)/gu) ?? [];
  return {
    key: [...kept, ...symbols].join(' '),
    isDenied: words.filter((word) => NEGATIONS.has(word)).length % 2 === 1,
  };
}

/** `open page` with `Settings` gives "open Settings page". */
const phrased = (form: string, name: string): string =>
  / (page|field)$/.test(form) ? form.replace(/ (?=\w+$)/, () => ` ${name} `) : `${form} ${name}`;

/** What the page states: each whole sentence of its text, which page it is, and how its controls stand. */
function* statementsOf({ chunks, controls, title, heading }: Observation): Generator<[string, Chunk | undefined]> {
  for (const chunk of chunks)
    for (const sentence of chunk.text.split(SENTENCE_END)) if (!NO_STATEMENT.test(sentence)) yield [sentence, chunk];
  for (const name of [heading, title.split(/ [-–—|·] /)[0]!].filter(Boolean))
    for (const statement of [...OPENS.map((form) => phrased(form, name)), `${name} page open`, `${name} open`])
      yield [statement, chunks.find(({ text }) => text.split('\n').includes(name))];
  for (const { ref, role, name, states, heldInput } of controls) {
    const isToggle = /checkbox|radio|switch/.test(role) && !states.includes('mixed');
    if (!name || (!isToggle && heldInput === undefined)) continue;
    const chunk = chunks.find(({ refs }) => refs.includes(ref));
    if (heldInput !== undefined) for (const form of FILLS) yield [phrased(form, name), chunk];
    if (!isToggle) continue;
    const [on, off] = states.includes('checked') ? ['', 'not '] : ['not ', ''];
    for (const form of [`${name} checked`, `${name} on`, `check ${name}`, `turn on ${name}`]) yield [on + form, chunk];
    for (const form of [`${name} unchecked`, `${name} off`, `uncheck ${name}`, `turn off ${name}`])
      yield [off + form, chunk];
  }
}

/** Whether the page states the claim, or its opposite. Undefined if it states neither, or both. */
export function statedClaim(seen: Observation): { holds: boolean; evidence: Chunk | null } | undefined {
  const claim = meaningOf(seen.query);
  const matches = [...statementsOf(seen)].flatMap(([statement, chunk]) => {
    const { key, isDenied } = meaningOf(statement);
    return key !== '' && key === claim.key ? { holds: isDenied === claim.isDenied, evidence: chunk ?? null } : [];
  });
  return matches.every(({ holds }) => holds === matches[0]!.holds) ? matches[0] : undefined;
}

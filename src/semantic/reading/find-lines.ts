import type { Consulted } from '../../contract/page/assist.ts';
import type { Control } from '../../contract/page/controls.ts';
import { concealer } from '../conceal.ts';
import { rankControls } from '../keyless/rank.ts';
import { invalidReply } from '../models/endpoint.ts';
import type { Decision } from '../models/types.ts';
import { MAX_LABELS } from '../models/validate.ts';
import { fitting } from './answer.ts';
import { UNTRUSTED, type Reader } from './reader.ts';

const MAX_SHOWN_CHARS = 48_000;
const NEARBY_CHARS = 120;
const MAX_PICKS = 8;
const LEAST_PROBABILITY = 0.05;
/** The start of a line of `read`, such as `button "Save" [e5]`. What follows may be a field's value or an address. */
const REF_LINE = /^\s*([\w-]+)(?: ("(?:[^"\\]|\\.)*"))? \[(e\d+)]/;

type Element = Control & { line: string };

/** The elements in the output of `read`, each with what `controls` knows of its surroundings. */
function elementsOf(tree: string, controls: Control[]): Element[] {
  const known = new Map(controls.map((control) => [control.ref, control]));
  const unknown = { type: '', states: [], isInView: false, text: '', heading: '', landmarks: [], hints: '' };
  return tree.split('\n').flatMap((line) => {
    const [, role, name = '""', ref] = REF_LINE.exec(line) ?? [];
    if (!role || !ref) return [];
    return { ...(known.get(ref) ?? { ...unknown, ref, role, name: JSON.parse(name) as string }), line: line.trim() };
  });
}

const likeliest = ({ probabilities }: Decision): string[] =>
  Object.entries(probabilities)
    .filter(([label, probability]) => label !== 'none' && probability >= LEAST_PROBABILITY)
    .toSorted((one, other) => other[1] - one[1])
    .map(([label]) => label);

/** Has a model pick among the elements. Those that match by words come first, so that a limit does not cut them. */
async function pickWith(reader: Reader, query: string, elements: Element[], byWords: string[]) {
  const hide = concealer({}, []);
  const described = elements
    .toSorted((one, other) => Number(byWords.includes(other.ref)) - Number(byWords.includes(one.ref)))
    .map(({ ref, role, name, text }) => {
      const nearby = hide(text).slice(0, NEARBY_CHARS).toWellFormed();
      return [ref, `${role} ${JSON.stringify(hide(name))}${nearby && ` near ${JSON.stringify(nearby)}`}`] as const;
    });
  const shown = fitting(described, MAX_SHOWN_CHARS, (entry) => entry.join(' '));
  if ('decide' in reader) {
    const choices = { ...Object.fromEntries(shown.slice(0, MAX_LABELS - 1)), none: 'No listed element fits' };
    const instructions = `Pick the element that this describes. Each choice is an element. ${UNTRUSTED}\nDescription: ${query}`;
    const { decisions } = await reader.decide({ state: {}, questions: { target: { instructions, choices } } });
    return { refs: likeliest(decisions.target!), partial: Object.keys(choices).length <= elements.length };
  }
  const { reply, wasCut = false } = await reader.write({
    instructions: `You are given a description and a list of elements. ${UNTRUSTED} Reply with only the ids, such as e5, of the elements that fit the description, best first. If none fits, reply: none`,
    text: `Description: ${query}\n\n${shown.map((entry) => entry.join(' ')).join('\n')}`,
  });
  const refs = [...new Set(reply.match(/\be\d+\b/g))].filter((ref) => shown.some(([one]) => one === ref));
  if (refs.length === 0 && !/\bnone\b/i.test(reply)) throw invalidReply(reader, 'it names no element of the page');
  return { refs, partial: wasCut || shown.length < elements.length };
}

/** The lines of a `read` that a description means, best first. With no model, they are ranked by their words. */
export async function findLines(
  reader: Reader | undefined,
  query: string,
  tree: string,
  controls: Control[],
): Promise<Consulted & { lines: string[] }> {
  const elements = elementsOf(tree, controls);
  const byWords = likeliest(rankControls(query, elements));
  const { refs, partial } =
    reader && elements.length > 0
      ? await pickWith(reader, query, elements, byWords)
      : { refs: byWords, partial: false };
  const lines = refs.slice(0, MAX_PICKS).map((ref) => elements.find((element) => element.ref === ref)!.line);
  return { provider: reader?.provider ?? 'local', model: reader?.model ?? 'keyless', partial, lines };
}

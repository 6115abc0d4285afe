import type { RoundView } from '../rounds/views.ts';
import { oneLine, paragraphs, shortened, table, withExcerpts } from '../text.ts';
import { minuteText, timeColumn } from '../times.ts';
import type { ListedThread, ThreadView, TurnView } from './views.ts';

const LISTED_CHARS = 60;

export function threadTable(threads: ListedThread[]): string {
  if (threads.length === 0) return 'No threads.';
  const rows = threads.map((one) => [
    one.id,
    one.state,
    one.providers.join(','),
    String(one.turn_count),
    timeColumn.cell(one.updated_at),
    one.label ?? '',
    shortened(one.title, LISTED_CHARS),
  ]);
  return withExcerpts(
    table([['ID', 'STATE', 'SITES', 'TURNS', timeColumn.heading('UPDATED'), 'LABEL', 'TITLE'], ...rows]),
    threads.map(({ match }) => match?.excerpt.text),
  );
}

/** Text that stays text in a line of Markdown. */
const escaped = (text: string): string => oneLine(text).replaceAll(/[\\[\]`*<]/g, String.raw`\$&`);
const link = (label: string, address: string): string =>
  `[${escaped(label)}](${address.replaceAll(/[()<> ]/g, (mark) => `%${mark.codePointAt(0)!.toString(16)}`)})`;
const list = (heading: string, items: string[]): string | false =>
  items.length > 0 && `${heading}:\n\n${items.map((item) => `- ${item}`).join('\n')}`;

/** Where an artifact has been written, from the Markdown's own folder. */
type PathOf = (roundId: string, name: string) => string;

/** Closes a code block that a text leaves open, which would otherwise take in the rest of the thread. */
function withFenceClosed(text: string): string {
  let open: string | undefined;
  for (const [, fence, rest] of text.matchAll(/^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,})(.*)$/gm)) {
    if (open === undefined) open = fence;
    else if (fence!.startsWith(open) && !rest!.trim()) open = undefined;
  }
  return open ? `${text}\n${open}` : text;
}

function lackOf({ id, state, error, waiting, partial_response }: RoundView): string {
  const why = error?.message ?? waiting?.message ?? '';
  const what = partial_response ? 'This answer is not whole' : 'No answer';
  return `> ${what}: round ${id} is ${state.replace('_', ' ')}. ${escaped(why)}`.trimEnd();
}

function answerMarkdown(answer: TurnView['answers'][number], pathOf?: PathOf): string {
  const { id, provider, model, conversation_url, response, partial_response, citations = [], artifacts } = answer;
  const about = [
    `Round \`${id}\``,
    model.observed && escaped(model.observed),
    conversation_url && `<${conversation_url}>`,
  ];
  const artifactLine = ({ name, kind, bytes }: RoundView['artifacts'][number]): string => {
    const path = pathOf?.(id, name).split('/').map(encodeURIComponent).join('/');
    return `${path ? `${kind === 'image' ? '!' : ''}${link(name, path)}` : escaped(name)} (${bytes} bytes)`;
  };
  return paragraphs(
    `## ${answer.is_judge ? `Judge: ${provider}` : provider}`,
    about.filter(Boolean).join(' · '),
    response === undefined && lackOf(answer),
    withFenceClosed(response ?? partial_response ?? ''),
    list(
      'Sources',
      citations.map(({ url, title }) => link(title ?? url, url)),
    ),
    list('Files', artifacts.map(artifactLine)),
  );
}

/** A whole thread as Markdown. With `pathOf`, it links to its artifacts. */
export function threadMarkdown({ title, turns }: ThreadView, pathOf?: PathOf): string {
  const sections = turns.flatMap(({ prompt, answers }) => [
    `## You · ${minuteText(answers[0]!.created_at)}`,
    withFenceClosed(prompt) || '> It was typed on the site, so surf does not have it.',
    list(
      'Attached',
      answers[0]!.attachments.map(({ name }) => escaped(name)),
    ),
    ...answers.map((answer) => answerMarkdown(answer, pathOf)),
  ]);
  return paragraphs(`# ${escaped(title)}`, ...sections);
}

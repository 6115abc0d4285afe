import type { PagePerception } from '../../src/browser/injected/tools/perception/perceive.ts';
import type { Delta, SceneFacts } from '../../src/contract/page/perception-views.ts';

const TOP_ACTIONS = 5;
const QUOTED_CHANGES = 3;

/** Shortens text to a number of bytes, which follows a model's tokens in any script more closely than characters do. */
function shorten(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  return read < text.length ? `${text.slice(0, read).trimEnd()}…` : text;
}

const countOf = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const oneLinerOf = ({ domain, pageType, authState, description }: SceneFacts): string =>
  `[${shorten(domain, 50)} · ${pageType} · ${authState}] ${shorten(description, 70)}`.trimEnd();

const blockerNames = { cookie_banner: 'Cookie banner', captcha: 'Captcha', auth_wall: 'Auth wall', paywall: 'Paywall' };

export function notesOf({
  facts: { blockers, modal, form, authState },
  viewport: { scroll },
}: PagePerception): string[] {
  return [
    ...blockers.map(
      ({ type, description, dismissRef }, index) =>
        `⚠ ${blockerNames[type]}${index === 0 ? `: ${shorten(description, 50)}` : ''}${dismissRef ? ` (auto-dismissable: ${dismissRef})` : ''}`,
    ),
    modal && `📋 Modal: ${shorten(modal.title, 40)} (${countOf(modal.actions, 'action')})`,
    form && `📝 Form: ${form.filled}/${form.fields} fields${form.submitRef ? `, submit: ${form.submitRef}` : ''}`,
    scroll.percent > 0 && `📜 Scrolled ${scroll.percent}%`,
    authState === 'logged_out' && '🔒 Not logged in',
    authState === 'session_expired' && '🔒 Session expired',
  ].filter((note) => typeof note === 'string');
}

export function summaryOf(survey: PagePerception, delta: Delta | undefined): string {
  const actions = survey.topElements
    .filter(({ status }) => status !== 'static')
    .slice(0, TOP_ACTIONS)
    .map(
      ({ number, name, role, location, ref }) =>
        `${number}. ${shorten(name, 36) || 'unnamed'} (${role}, ${location}) ${ref}`,
    );
  const section = (title: string, lines: string[]): string | false => lines.length > 0 && [title, ...lines].join('\n');
  return [
    oneLinerOf(survey.facts),
    section('Top actions:', actions),
    section('State notes:', notesOf(survey)),
    delta && `Δ ${delta.summary}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function deltaOf(before: SceneFacts, { facts, changes }: PagePerception): Delta {
  const fields = { url: 'URL', title: 'title', pageType: 'page type', authState: 'auth state' } as const;
  const moved = (Object.keys(fields) as (keyof typeof fields)[]).filter((field) => before[field] !== facts[field]);
  const none = { added: [], removed: [], changed: [], counts: { added: 0, removed: 0, changed: 0 }, regions: [] };
  const { added, removed, changed, counts } = changes ?? none;
  const some = (count: number, verb: string, examples: string[]): string | false =>
    count > 0 &&
    `${countOf(count, 'element')} ${verb}: ${examples.slice(0, QUOTED_CHANGES).join(', ')}${count > QUOTED_CHANGES ? ', …' : ''}`;
  const describeElement = ({ role, name }: { role: string; name: string }): string =>
    `${role} ${JSON.stringify(shorten(name, 24))}`;
  const parts = [
    !changes && 'a new page loaded',
    ...moved.map((field) => `${fields[field]} changed`),
    facts.modal && !before.modal && 'modal appeared',
    before.modal && !facts.modal && 'modal closed',
    some(
      counts.changed,
      'changed',
      changed.map(
        ({ name, from, to }) =>
          `${to.startsWith(`"${name.slice(0, 20)}`) ? '' : `${shorten(name, 24)} `}${shorten(from, 30)}→${shorten(to, 30)}`,
      ),
    ),
    some(counts.added, 'appeared', added.map(describeElement)),
    some(counts.removed, 'removed', removed.map(describeElement)),
  ];
  return {
    ...(changes ?? none),
    summary: parts.filter(Boolean).join('; ') || 'nothing changed',
    navigated: !changes,
    ...Object.fromEntries(moved.map((field) => [field, { from: before[field], to: facts[field] }])),
  };
}

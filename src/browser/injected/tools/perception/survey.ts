import type { ElementChanges, Perception, SceneFacts } from '../../../../contract/page/scene-views.ts';
import { LANDMARKS, nameOf, roleOf } from '../aria.ts';
import { shortened, closest, pageRoot } from '../flat-tree.ts';
import { refOfItem } from '../read/lines.ts';
import { readiness } from '../read/readiness.ts';
import { compare, difference, sightOf, type Change, type Seen, type Sight } from '../read/diff.ts';
import { captionOf, openDialogs, scrollOfPage } from '../read/state.ts';
import { flatten, treeOf } from '../read/tree.ts';
import { label, lastRefOf } from '../refs.ts';
import { redactor, type Redactor } from '../secrets.ts';
import { authStateOf, evidenceOf, pageTypeOf } from './classify.ts';
import { clustersOf } from './clusters.ts';
import { activeForm, blockersOf } from './notes.ts';
import { rank, viewOf } from './rank.ts';

export interface SurveyOptions {
  most: number;
  /** The name under which to keep this moment. */
  token?: string;
  since?: string | undefined;
  /** The tokens that are still good. */
  live?: string[];
  /** For a picture, on which nothing else can be marked. */
  inViewOnly?: boolean;
  reveal: boolean;
}

export interface Survey extends Pick<Perception, 'viewport' | 'topElements' | 'clusters'> {
  facts: SceneFacts;
  /** Null if `since` is from another document. */
  changes: ElementChanges | null;
}

const LISTED_CHANGES = 15;
const sights = new Map<string, Sight>();

function changesOf(all: Change[], hide: Redactor): ElementChanges {
  const view = ({ item }: Seen, isThere: boolean) => ({
    ref: item.kind === 'text' ? null : isThere ? refOfItem(item) : (lastRefOf(item.element) ?? null),
    role: item.role,
    name: shortened(hide(item.name), 80),
  });
  const added = all.flatMap((change) => (change.kind === 'added' ? [change.now] : []));
  const removed = all.flatMap((change) => (change.kind === 'removed' ? [change.was] : []));
  const changed = all.flatMap((change) => (change.kind === 'changed' ? [change] : []));
  const touched = [...added, ...changed.map(({ now }) => now)].slice(0, 100);
  const regions = new Set(
    touched.flatMap(({ item }) => closest(item.element, (one) => LANDMARKS.has(roleOf(one))) ?? []),
  );
  return {
    added: added.slice(0, LISTED_CHANGES).map((seen) => view(seen, true)),
    removed: removed.slice(0, LISTED_CHANGES).map((seen) => view(seen, false)),
    changed: changed.slice(0, LISTED_CHANGES).map(({ was, now }) => ({
      ...view(now, true),
      from: difference(was, now, hide),
      to: difference(now, was, hide),
    })),
    counts: { added: added.length, removed: removed.length, changed: changed.length },
    regions: [...regions]
      .slice(0, LISTED_CHANGES)
      .map((region) => label(roleOf(region), shortened(hide(nameOf(region)), 60))),
  };
}

export function survey({ most, token, since = '', live = [], inViewOnly, reveal }: SurveyOptions): Survey {
  const hide = redactor(reveal);
  const tree = treeOf(pageRoot());
  const items = flatten(tree);
  const evidence = evidenceOf(items);
  const state = readiness({}, reveal, items);
  const pageType = pageTypeOf(evidence, state);
  const dialog = openDialogs(items).at(-1);
  const inDialog = flatten(dialog?.children ?? []).filter(({ kind }) => kind === 'control');
  const form = activeForm(dialog ? inDialog : items.filter(({ kind }) => kind === 'control'));
  const worthRanking = items.filter(({ kind }) => kind === 'control' || kind === 'heading' || kind === 'image');
  const ranked = rank(worthRanking, pageType, new Set([...inDialog, ...form.members]));
  const shown = ranked.filter(({ isInView, isCovered }) => !inViewOnly || (isInView && !isCovered));
  const topElements = shown.slice(0, most).map((candidate, index) => viewOf(candidate, index, hide));

  const [earlier, sight] = [sights.get(since), sightOf(tree)];
  if (token) {
    for (const kept of sights.keys()) if (!live.includes(kept)) sights.delete(kept);
    sights.set(token, sight);
  }
  const controls = ranked.filter(({ item }) => item.kind === 'control');
  const heading = items.find(({ kind, name }) => kind === 'heading' && name);
  return {
    facts: {
      url: state.url,
      title: shortened(state.title, 200),
      domain: location.hostname || location.protocol,
      pageType,
      authState: authStateOf(evidence, pageType),
      description: shortened(hide(document.title || (heading?.name ?? '')), 200),
      blockers: blockersOf(items, state, pageType, hide),
      modal: dialog ? { ref: refOfItem(dialog), title: captionOf(dialog, hide), actions: inDialog.length } : null,
      form: form.note,
    },
    viewport: {
      width: innerWidth,
      height: innerHeight,
      scroll: scrollOfPage(),
      aboveFold: controls.filter(({ rect }) => rect.top < innerHeight).length,
      belowFold: controls.filter(({ rect }) => rect.top >= innerHeight).length,
    },
    topElements,
    clusters: clustersOf(ranked, pageType, hide),
    changes: earlier ? changesOf(compare(earlier, sight), hide) : null,
  };
}

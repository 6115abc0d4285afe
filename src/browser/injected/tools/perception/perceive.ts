import type { ElementChanges, Perception, SceneFacts } from '../../../../contract/page/perception-views.ts';
import { findAncestor, pageRoot } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import { accessibleName, LANDMARKS, roleOf } from '../aria.ts';
import { compare, difference, snapshotOf, type Change, type ItemState, type Snapshot } from '../read/diff.ts';
import { refOfItem } from '../read/lines.ts';
import { readiness } from '../read/readiness.ts';
import { captionOf, openDialogs, scrollOfPage } from '../read/state.ts';
import { flatten, treeOf } from '../read/tree.ts';
import { label, lastRefOf } from '../refs.ts';
import { redactor, type Redactor } from '../secrets.ts';
import { authStateOf, evidenceOf, pageTypeOf } from './classify.ts';
import { clustersOf } from './clusters.ts';
import { rank, viewOf } from './rank.ts';
import { activeForm, blockersOf } from './state-notes.ts';

interface PerceiveOptions {
  most: number;
  /** The state token under which to keep this snapshot. */
  token?: string;
  since?: string | undefined;
  /** The tokens that are still valid. */
  live?: string[];
  /** Ranks only visible, uncovered elements, since no others can be marked on a screenshot. */
  inViewOnly?: boolean;
  reveal: boolean;
}

export interface PagePerception extends Pick<Perception, 'viewport' | 'topElements' | 'clusters'> {
  facts: SceneFacts;
  /** Null if `since` is from another document. */
  changes: ElementChanges | null;
}

const MAX_LISTED_CHANGES = 15;
const snapshots = new Map<string, Snapshot>();

function changesOf(all: Change[], redact: Redactor): ElementChanges {
  const view = ({ item }: ItemState, isThere: boolean) => ({
    ref: item.kind === 'text' ? null : isThere ? refOfItem(item) : (lastRefOf(item.element) ?? null),
    role: item.role,
    name: truncate(redact(item.name), 80),
  });
  const added = all.flatMap((change) => (change.kind === 'added' ? [change.now] : []));
  const removed = all.flatMap((change) => (change.kind === 'removed' ? [change.was] : []));
  const changed = all.flatMap((change) => (change.kind === 'changed' ? [change] : []));
  const touched = [...added, ...changed.map(({ now }) => now)].slice(0, 100);
  const regions = new Set(
    touched.flatMap(({ item }) => findAncestor(item.element, (one) => LANDMARKS.has(roleOf(one))) ?? []),
  );
  return {
    added: added.slice(0, MAX_LISTED_CHANGES).map((state) => view(state, true)),
    removed: removed.slice(0, MAX_LISTED_CHANGES).map((state) => view(state, false)),
    changed: changed.slice(0, MAX_LISTED_CHANGES).map(({ was, now }) => ({
      ...view(now, true),
      from: difference(was, now, redact),
      to: difference(now, was, redact),
    })),
    counts: { added: added.length, removed: removed.length, changed: changed.length },
    regions: [...regions]
      .slice(0, MAX_LISTED_CHANGES)
      .map((region) => label(roleOf(region), truncate(redact(accessibleName(region)), 60))),
  };
}

export function perceive({ most, token, since = '', live = [], inViewOnly, reveal }: PerceiveOptions): PagePerception {
  const redact = redactor(reveal);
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
  const topElements = shown.slice(0, most).map((candidate, index) => viewOf(candidate, index, redact));

  const [earlier, snapshot] = [snapshots.get(since), snapshotOf(tree)];
  if (token) {
    for (const kept of snapshots.keys()) if (!live.includes(kept)) snapshots.delete(kept);
    snapshots.set(token, snapshot);
  }
  const controls = ranked.filter(({ item }) => item.kind === 'control');
  const heading = items.find(({ kind, name }) => kind === 'heading' && name);
  return {
    facts: {
      url: state.url,
      title: truncate(state.title, 200),
      domain: location.hostname || location.protocol,
      pageType,
      authState: authStateOf(evidence, pageType),
      description: truncate(redact(document.title || (heading?.name ?? '')), 200),
      blockers: blockersOf(items, state, pageType, redact),
      modal: dialog ? { ref: refOfItem(dialog), title: captionOf(dialog, redact), actions: inDialog.length } : null,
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
    clusters: clustersOf(ranked, pageType, redact),
    changes: earlier ? changesOf(compare(earlier, snapshot), redact) : null,
  };
}

import { aim, confirmPress, describeAt, pressLands } from './hit-test.ts';
import { auditSpeed, loadTimes, sampleAnimation } from './audits.ts';
import { settled, watch } from './changes.ts';
import { assertTakes, choicesFor, focusOn, kindOf, paste } from './fields.ts';
import { findOne, type Query } from './find.ts';
import { armKeyClick, confirmKeyClick, focusLink } from './key-click.ts';
import { looking } from './read/index.ts';
import { removeOverlays, showBanner, showMarker, toggleGrid } from './overlays.ts';
import { hasRef, refOf } from './refs.ts';
import { scroll, scrollState, showElement } from './scroll.ts';
import { countShown, isLoaded, sinceInput, shows, stillFor } from './waits.ts';

/** What browser commands call in a page, through `DrivenTab.kit`. Arguments and results are JSON. */
export const kit = {
  ...looking,
  hasRef,
  refFor: (query: Query) => refOf(findOne(query)),
  aim,
  confirmPress,
  pressLands,
  describeAt,
  watch,
  settled,
  armKeyClick,
  confirmKeyClick,
  focusLink,
  assertTakes,
  choicesFor,
  focusOn,
  kindOf,
  paste,
  scroll,
  scrollState,
  showElement,
  countShown,
  isLoaded,
  sinceInput,
  showBanner,
  shows,
  stillFor,
  sampleAnimation,
  auditSpeed,
  loadTimes,
  toggleGrid,
  showMarker,
  removeOverlays,
};

export type Kit = typeof kit;

// The functions that browser commands call in a page. Their arguments and results are JSON.

export { auditSpeed, loadTimes, sampleAnimation } from './audits.ts';
export { settled, watch } from './changes.ts';
export { assertTakes, choicesFor, focusOn, kindOf, paste } from './fields.ts';
export { refFor } from './find.ts';
export { aim, confirmPress, describeAt, pressLands } from './pointer.ts';
export { armKeyClick, confirmKeyClick, focusLink } from './key-click.ts';
export { removeOverlays, showBanner, showMarker, toggleGrid } from './overlays.ts';
export { drawNumbers } from './perception/annotate.ts';
export { survey } from './perception/survey.ts';
export { animate, changedRegion, reframe, stitch } from './read/images.ts';
export { fetchAsPage } from './read/fetch.ts';
export { readHtml } from './read/html.ts';
export { assertDrawn, closePane, openPane, showPaneFrom } from './read/pane.ts';
export { read, readText } from './read/read.ts';
export { readiness } from './read/readiness.ts';
export { locate, search } from './read/search.ts';
export { state } from './read/state.ts';
export { styles } from './read/styles.ts';
export { hasRef } from './refs.ts';
export { drawn, pageExtent, scroll, scrollState, showElement } from './scroll.ts';
export { countShown, isLoaded, shows, sinceInput, stillFor } from './waits.ts';

// The functions that browser commands call in a page. Their arguments and results are JSON.

export { auditSpeed, loadTimes, sampleAnimation } from './audits.ts';
export { waitForChanges, recordChanges } from './changes.ts';
export { checkedState } from './checked.ts';
export { assertValidValue, optionIndexes, focusOn, describeField, paste } from './fields.ts';
export { listRefs, refFor } from './find.ts';
export { aim, confirmPress, describeAt, pressLands } from './pointer.ts';
export { armKeyClick, confirmKeyClick, focusLink } from './key-click.ts';
export { removeOverlays, showBanner, showMarker, toggleGrid } from './overlays.ts';
export { annotate } from './perception/annotate.ts';
export { perceive } from './perception/perceive.ts';
export { encodeGif, changedRegion, cropAndScale, stitch } from './read/images.ts';
export { drawing } from './read/drawing.ts';
export { fetchAsPage } from './read/fetch.ts';
export { readHtml } from './read/html.ts';
export { assertVisible, closePane, openPane, showPaneFrom } from './read/pane.ts';
export { read, readText } from './read/read.ts';
export { readiness } from './read/readiness.ts';
export { locate, search } from './read/search.ts';
export { readShownHtml } from './read/shown-html.ts';
export { pageState } from './read/state.ts';
export { styles } from './read/styles.ts';
export { hasRef } from './refs.ts';
export { listControls } from './semantic/controls.ts';
export { nextPaint, pageExtent, scroll, scrollState, showElement } from './scroll.ts';
export { elementFacts } from './semantic/field-values.ts';
export { observe } from './semantic/observe.ts';
export { countShown, isLoaded, showsText, msSinceInput, waitForStableDom } from './waits.ts';

import { textOf } from '../blocks.ts';
import { findOne, type Query } from '../find.ts';
import { pageRoot } from '../flat-tree.ts';
import { drawNumbers } from '../perception/overlay.ts';
import { survey } from '../perception/survey.ts';
import { documentScroller, drawn } from '../scroll.ts';
import { redactor } from '../secrets.ts';
import { animate, changedRegion, reframe, stitch } from './canvas.ts';
import { fetchAsPage } from './fetch.ts';
import { markupOf } from './html.ts';
import { assertDrawn, closePane, openPane, showPaneFrom } from './pane.ts';
import { read } from './read.ts';
import { readiness } from './readiness.ts';
import { locate, search } from './search.ts';
import { state } from './state.ts';
import { styles } from './styles.ts';

/** The part of the kit that looks and perceives. A null query means the whole page. */
export const looking = {
  read,
  text: (query: Query | null, reveal: boolean) => redactor(reveal)(textOf(query ? findOne(query) : pageRoot())),
  markup: (query: Query | null, stripScripts: boolean, reveal: boolean) =>
    markupOf(query ? findOne(query) : document.documentElement, stripScripts, redactor(reveal)),
  extent: () => ({ height: documentScroller().scrollHeight, ratio: devicePixelRatio }),
  state,
  readiness,
  search,
  locate,
  styles,
  fetchAsPage,
  assertDrawn,
  openPane,
  showPaneFrom,
  closePane,
  drawn,
  reframe,
  changedRegion,
  stitch,
  animate,
  survey,
  drawNumbers,
};

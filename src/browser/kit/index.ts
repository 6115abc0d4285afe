import { aim, confirmPress, describeAt } from './aim.ts';
import { settled, watch } from './changes.ts';
import { findOne, type Query } from './find.ts';
import { looking } from './look/index.ts';
import { hasRef, refOf } from './refs.ts';

/** What browser commands call in a page, through `DrivenTab.kit`. Arguments and results are JSON. */
export const kit = {
  ...looking,
  hasRef,
  refFor: (query: Query) => refOf(findOne(query)),
  aim,
  confirmPress,
  describeAt,
  watch,
  settled,
};

export type Kit = typeof kit;

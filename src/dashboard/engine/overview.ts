import { createContext, use } from 'react';
import type { OutputOf } from '../../contract/index.ts';

export type Overview = OutputOf<'overview'>;
export type TabView = Overview['tabs'][number];

/** Fetched once for the whole page: every view needs some of it. */
export const OverviewContext = createContext<Overview | undefined>(undefined);

export const useOverview = (): Overview | undefined => use(OverviewContext);

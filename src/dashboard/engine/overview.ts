import { createContext, use } from 'react';
import type { OutputOf } from '../../contract/index.ts';

export type Overview = OutputOf<'overview'>;
export type TabView = Overview['tabs'][number];

/** The engine's overview, which is fetched once for the whole page, since every view needs some of it. */
export const OverviewContext = createContext<Overview | undefined>(undefined);

export const useOverview = (): Overview | undefined => use(OverviewContext);

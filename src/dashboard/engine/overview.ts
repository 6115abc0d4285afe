import { createContext, use } from 'react';
import type { OutputOf } from '../../contract/index.ts';

export type Overview = OutputOf<'overview'>;
export type Site = Overview['sites'][number];
export type TabView = Overview['tabs'][number];

/** The engine's overview, which is fetched once for the whole page, since every view needs some of it. */
export const OverviewContext = createContext<Overview | undefined>(undefined);

export const useOverview = (): Overview | undefined => use(OverviewContext);

/** A site by its name. One that this machine lacks the file of has only that. */
export const siteNamed = (overview: Overview | undefined, name: string): Site =>
  overview?.sites.find((site) => site.name === name) ?? { name, title: name, url: '', abilities: [], efforts: [] };

import { useSitesOf } from '../engine/sites/abilities.ts';
import type { Paths } from '../home/paths.ts';
import { providerNames } from '../providers/index.ts';

/** Loads the home's site files into this process, and returns the names of all the sites. */
export function loadSiteNames(paths: Paths): string[] {
  useSitesOf(paths);
  return providerNames();
}

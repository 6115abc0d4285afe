import { sum, words } from '../format.ts';
import type { Overview } from './overview.ts';

interface Standing {
  tone: 'idle' | 'good' | 'warn';
  label: string;
  /** When the site was last seen to be so. */
  seenAt?: string;
}

/** Where a profile stands with a site. It is ready only if the site has been seen to know it, and nothing holds it. */
export function standingOf(
  overview: Overview,
  { provider, profile }: { provider: string; profile?: string },
): Standing {
  const name = `${profile}/${provider}`;
  const trouble =
    overview.accounts.find(({ account }) => account === name)?.hold ??
    overview.profiles.find((one) => one.name === profile)?.trouble;
  if (trouble) return { tone: trouble.code === 'paused' ? 'idle' : 'warn', label: words(trouble.code) };
  const seen = overview.sign_ins[name];
  if (!seen) return { tone: 'idle', label: 'not checked' };
  return seen.state === 'signed_in'
    ? { tone: 'good', label: 'ready', seenAt: seen.at }
    : { tone: 'warn', label: words(seen.state), seenAt: seen.at };
}

export const isFirstUse = ({ counts }: Overview): boolean => sum(Object.values(counts)) === 0;

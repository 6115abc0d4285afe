import type { TabGlance } from '../../../src/browser/hub-protocol.ts';
import type { Provider } from '../../../src/providers/provider.ts';

/** How long a person is taken to be busy in a tab after its last change. */
export const IN_USE_MS = 10 * 60_000;
/**
 * The titles of pages that are nothing but a human check. Any other is known by being the page that was blocked. The
 * whole title must match, since a conversation's title may begin with the same words.
 */
const CHECK_TITLE =
  /^(just a moment(\.{3}|…)|attention required! \| cloudflare|verify(ing)? (that )?you('re| are) (a )?human[.…]*)$/i;

/** A human check rewrites its query as it goes, so that is left out. */
const pageIn = ({ url, title }: TabGlance): string => `${url.replace(/[?#].*/, '')} ${title}`;

/**
 * Decides when surf may attach to the tab of a round that waits for a sign-in or a human check, both of which can fail
 * under a debugger. It goes only by what the browser says of the tab from outside.
 */
export class PersonInTab {
  private last: TabGlance | undefined;
  /** The time of the tab's last change, or of our last look. */
  private quietSince = -Infinity;
  private isKnownBlocked = false;
  private wasUsed = false;

  constructor(private readonly provider: Pick<Provider, 'origins' | 'isLoginPage'>) {}

  /** Notes that the tab, as it was last seen or as in `seen`, still needs the person. */
  noteBlocked(now: number, seen = this.last): void {
    [this.last, this.quietSince, this.isKnownBlocked] = [seen, now, true];
  }

  /** Whether to attach now. A page that nobody is using is looked at once in `idleMs`, for a sign-in elsewhere. */
  mayLook(seen: TabGlance, now: number, idleMs: number): boolean {
    const { last } = this;
    const hasChanged = !!last && (pageIn(last) !== pageIn(seen) || (last.isActive && !seen.isActive));
    if (hasChanged) this.isKnownBlocked = false;
    if (hasChanged || (seen.isActive && !last?.isActive)) [this.quietSince, this.wasUsed] = [now, true];
    this.wasUsed ||= seen.isActive;
    this.last = seen;

    const url = URL.parse(seen.url);
    // The live view is attached already, and a blank page has nothing to disturb.
    if (seen.isViewed || !url?.protocol.startsWith('http')) return true;
    if (CHECK_TITLE.test(seen.title)) return false;
    const isSigningIn = !this.provider.origins.includes(url.origin) || this.provider.isLoginPage(url);
    // While a page loads, its title is its address.
    const hasTitle = !seen.url.includes(seen.title);
    if (!isSigningIn && !this.isKnownBlocked && hasTitle) return true;
    const isInUse = seen.isActive || (isSigningIn && this.wasUsed);
    if (now - this.quietSince < (isInUse ? IN_USE_MS : idleMs)) return false;
    this.quietSince = now;
    return true;
  }
}

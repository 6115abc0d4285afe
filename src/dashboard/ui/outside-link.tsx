import type { ReactNode } from 'react';

/** A link to an address that a site or an answer gave. Anything but a whole web address is left as text. */
export function OutsideLink({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href)) return <span>{children}</span>;
  // This page's address holds the token, so it must never go out as a referrer.
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

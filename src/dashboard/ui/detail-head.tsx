import type { ComponentProps, ReactNode } from 'react';
import { StateBadge } from './badge.tsx';
import { CopyButton } from './copy.tsx';
import { LabelTag } from './listing.tsx';

interface DetailHeadProps {
  title: string;
  state: ComponentProps<typeof StateBadge>['state'];
  label: string | null;
  /** The address of a list under a label. */
  linkTo: (filter: { label: string }) => string;
  id?: string;
  buttons: ReactNode;
  /** A line of short facts. */
  children: ReactNode;
}

/** The top of the page of one round, panel, thread, batch or run. */
export function DetailHead({ title, state, label, linkTo, id, buttons, children }: DetailHeadProps): ReactNode {
  return (
    <header className="page-head">
      <div className="grow">
        <h1 title={title}>{title}</h1>
        <div className="line wrapping">
          <output aria-label="State">
            <StateBadge state={state} />
          </output>
          <LabelTag label={label} linkTo={linkTo} />
          <p className="facts">{children}</p>
          {id && (
            <p className="line muted">
              <code>{id}</code>
              <CopyButton text={id} what="the id" />
            </p>
          )}
        </div>
      </div>
      {buttons}
    </header>
  );
}

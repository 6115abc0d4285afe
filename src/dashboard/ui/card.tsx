import type { ReactNode } from 'react';

interface CardProps {
  title: string;
  /** Beside the title: a figure or a button. */
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, className = '', children }: CardProps): ReactNode {
  return (
    <section className={`card ${className}`} aria-label={title}>
      <header className="spread">
        <h2>{title}</h2>
        {aside && <div className="aside line muted small">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

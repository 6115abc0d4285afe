import type { ReactNode } from 'react';
import { useQuery } from '../engine/use-query.ts';
import { dateAndTime } from '../format.ts';
import { Card } from '../ui/card.tsx';

export function Schedules(): ReactNode {
  const schedules = useQuery('workflow.schedules', {}, () => false).data?.schedules ?? [];
  if (schedules.length === 0) return null;
  return (
    <Card title="Schedules">
      <ul className="rows">
        {schedules.map(({ name, cron, timezone, next_at }) => (
          <li key={name} className="line wrapping">
            <strong className="grow">{name}</strong> <code className="tag">{cron}</code>
            <span className="muted">
              {timezone}
              {next_at && `, next at ${dateAndTime(next_at)}`}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

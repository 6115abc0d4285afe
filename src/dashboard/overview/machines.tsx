import type { ReactNode } from 'react';
import type { MachineView } from '../../contract/views/engine.ts';
import type { Overview } from '../engine/overview.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Ago } from '../ui/time.tsx';

function MachineStatus({ machine: { online, draining, workers } }: { machine: MachineView }): ReactNode {
  if (!online) return <Badge tone="bad">offline</Badge>;
  if (draining) return <Badge tone="warn">draining</Badge>;
  return workers.length > 0 ? <Badge tone="good">online</Badge> : <Badge tone="warn">no worker</Badge>;
}

export function Machines({ overview: { machines, profiles } }: { overview: Overview }): ReactNode {
  return (
    <Card title="Machines">
      <ul className="rows">
        {machines.map((machine) => (
          <li key={machine.name}>
            <div className="grow">
              <p className="clipped">
                <strong>{machine.name}</strong> {machine.local && <span className="muted small">this one</span>}
              </p>
              <p className="facts">
                <span>v{machine.version}</span>
                {machine.online ? (
                  machine.workers.map(({ pid }) => <span key={pid}>worker {pid}</span>)
                ) : (
                  <span>
                    seen <Ago time={machine.seen_at} />
                  </span>
                )}
              </p>
              <p className="facts">
                {profiles
                  .filter((profile) => profile.machine === machine.name)
                  .map(({ name, kind }) => (
                    <span key={name}>
                      {name} ({kind})
                    </span>
                  ))}
              </p>
            </div>
            <MachineStatus machine={machine} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

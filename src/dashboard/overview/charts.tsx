import type { ReactNode } from 'react';
import { problems, type ProblemCode } from '../../../machines/round/problems.ts';
import type { Overview } from '../engine/overview.ts';
import { count, plural, share, span, sum, timeOfDay } from '../format.ts';
import { links } from '../route.ts';
import { tones } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Empty } from '../ui/placeholders.tsx';

const endings = ['captured', 'failed', 'cancelled'] as const;
const CODES_SHOWN = 6;

interface PlotProps {
  /** What a bar of full height stands for. */
  top: string;
  axis: ReactNode[];
  children: ReactNode;
}

function Plot({ top, axis: [left, middle, right], children }: PlotProps): ReactNode {
  return (
    <figure className="plot">
      <span>{top}</span>
      <div className="bars">{children}</div>
      <figcaption>
        <span>{left}</span>
        <span className="legend">{middle}</span>
        <span>{right}</span>
      </figcaption>
    </figure>
  );
}

export function Throughput({ hours }: { hours: Overview['hours'] }): ReactNode {
  const totals = hours.map((hour) => sum(endings.map((ending) => hour[ending])));
  const most = Math.max(0, ...totals);
  const legend = endings.map((ending) => (
    <span key={ending} className={tones[ending]}>
      {ending}
    </span>
  ));
  return (
    <Card title="Throughput" aside={`${plural(sum(totals), 'round')} in 24h`}>
      {most === 0 ? (
        <Empty title="No round has ended in the last day." />
      ) : (
        <Plot top={`${count(most)} an hour`} axis={['−24h', legend, 'now']}>
          {hours.map((hour) => (
            <div
              key={hour.from}
              title={`From ${timeOfDay(hour.from)}: ${endings.map((ending) => `${hour[ending]} ${ending}`).join(', ')}`}
            >
              {endings.map((ending) => (
                <span key={ending} className={tones[ending]} style={{ height: share(hour[ending], most) }} />
              ))}
            </div>
          ))}
        </Plot>
      )}
    </Card>
  );
}

export function Durations({ durations }: { durations: Overview['durations'] }): ReactNode {
  const sorted = durations.map(({ ms }) => ms).toSorted((one, other) => one - other);
  const quantile = (part: number): number => sorted[Math.ceil(part * sorted.length) - 1] ?? 0;
  return (
    <Card
      title="Time to answer"
      aside={sorted.length > 0 && `median ${span(quantile(0.5))} · p95 ${span(quantile(0.95))}`}
    >
      {sorted.length === 0 ? (
        <Empty title="No answers yet." />
      ) : (
        <Plot top={span(quantile(1))} axis={['older', `the last ${plural(sorted.length, 'answer')}`, 'newer']}>
          {durations.map(({ id, ms, ended_at }) => {
            const label = `${span(ms)}, at ${timeOfDay(ended_at)}`;
            return (
              // The bars are not tab stops: forty would be in the way, and the list of rounds has the same links.
              <a key={id} href={links.round(id)} title={label} aria-label={label} tabIndex={-1}>
                <span className="busy" style={{ height: share(ms, quantile(1)) }} />
              </a>
            );
          })}
        </Plot>
      )}
    </Card>
  );
}

export function Failures({ codes }: { codes: Overview['codes'] }): ReactNode {
  const ranked = (Object.entries(codes) as [ProblemCode, number][])
    .filter(([, rounds]) => rounds > 0)
    .toSorted(([, one], [, other]) => other - one);
  const most = ranked[0]?.[1] ?? 0;
  const rest = ranked.length - CODES_SHOWN;
  return (
    <Card title="Failures by code" aside={rest > 0 && `and ${plural(rest, 'rarer code')}`}>
      {ranked.length === 0 && <Empty title="No stored round has failed." />}
      <div className="ranking">
        {ranked.slice(0, CODES_SHOWN).map(([code, rounds]) => (
          <a key={code} href={links.rounds({ code })} className={problems[code] === 'fail' ? 'bad' : 'warn'}>
            <code>{code}</code> <strong>{count(rounds)}</strong>
            <span className="fill" style={{ width: share(rounds, most) }} />
          </a>
        ))}
      </div>
    </Card>
  );
}

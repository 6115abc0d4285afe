import { useEffect, useState, type ReactNode } from 'react';
import { hasEnded } from '../../../machines/round/state.ts';
import type { UpdateOf } from '../../contract/index.ts';
import { MAX_DRAFT_CHARS } from '../../base/limits.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { follow } from '../engine/stream.ts';
import { plural } from '../format.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Empty, Loading } from '../ui/placeholders.tsx';
import { Extras } from './extras.tsx';

type Latest = UpdateOf<'result'>;

const reasonsForNoAnswer: Record<RoundView['sent'], string> = {
  no: 'The prompt has not been sent.',
  unknown: 'It is not known whether the site has the prompt.',
  yes: 'The site has the prompt.',
};

/** Follows a round's drafts and then its result. It starts again at each ending, since a round can be retried. */
function useLatest({ id, ended_at }: RoundView): Latest | undefined {
  const [latest, setLatest] = useState<Latest>();
  useEffect(() => {
    // An update between two steps has no draft, and must not blank the text.
    const update = (next: Latest): void => setLatest((last) => ({ draft: last?.draft, ...next }));
    return follow('result', { id, wait: true, patient: true }, { update, ended: setLatest });
  }, [id, ended_at]);
  return latest;
}

function AnswerStatus({ latest, text }: { latest: Latest; text: string }): ReactNode {
  const { state, draft, response, chars } = latest;
  const size = plural(Math.max(chars, text.length), 'char');
  if (draft) {
    return (
      <>
        {size} <Badge tone={state === 'awaiting' ? 'busy' : 'idle'}>so far</Badge>
      </>
    );
  }
  return (
    <>
      {response === undefined && <Badge tone="warn">partial, not proven</Badge>}
      {size} <CopyButton text={text} what="the answer" />
    </>
  );
}

export function Answer({ round }: { round: RoundView }): ReactNode {
  const latest = useLatest(round);
  if (!latest) return <Loading />;
  const { state, sent, draft } = latest;
  const text = latest.response ?? latest.partial_response ?? draft ?? '';
  if (!text && latest.artifacts.length === 0) {
    return (
      <Card title="Answer">
        <Empty title={hasEnded(state) ? 'There is no answer.' : 'No answer yet.'}>
          <p>{reasonsForNoAnswer[sent]}</p>
        </Empty>
      </Card>
    );
  }
  return (
    <Card title="Answer" className={draft && 'growing'} aside={<AnswerStatus latest={latest} text={text} />}>
      {draft?.length === MAX_DRAFT_CHARS && (
        <p className="muted small padded">The start is shown once the answer is whole.</p>
      )}
      {text && <Markdown text={text} />}
      <Extras round={latest} />
    </Card>
  );
}

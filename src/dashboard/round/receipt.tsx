import type { ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { dateAndTime, words } from '../format.ts';
import { Card } from '../ui/card.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { OutsideLink } from '../ui/outside-link.tsx';

const proven: Record<RoundView['proof_status'], string> = {
  response_proven: 'the answer is whole',
  not_submitted: 'nothing was sent',
  delivery_not_proven: 'none that the site has the prompt',
  submitted_no_response_proof: 'of delivery, but not of a whole answer',
  wrong_tab: 'the page is not this round’s conversation',
  rate_limited: 'stopped by a rate limit',
};

const code = (text: string | null): ReactNode => text && <code title={text}>{text}</code>;
const link = (url: string | null | undefined): ReactNode => url && <OutsideLink href={url}>{url}</OutsideLink>;

export function Receipt({ shown }: { shown: OutputOf<'show'> }): ReactNode {
  const { prompt: _, follow_ups: __, folder, ...receipt } = shown;
  const { round } = receipt;
  const facts: Record<string, ReactNode> = {
    Sent: round.sent,
    Proof: `${proven[round.proof_status]}${round.proof ? `, by ${words(round.proof)}` : ''}`,
    'Taken from': round.capture,
    'Found by the fallback': round.fallback.join(', '),
    Model: round.model.observed,
    Modes: round.modes.join(', '),
    Conversation: link(round.conversation_url),
    'Rolled over from': link(round.rollover?.from),
    Accepted: round.accepted_at && dateAndTime(round.accepted_at),
    Ended: round.ended_at && dateAndTime(round.ended_at),
    Key: code(round.key),
    Sentinel: code(receipt.sentinel),
    'Prompt SHA-256': code(receipt.prompt_sha256),
    'Answer SHA-256': code(receipt.answer_sha256),
    Artifacts: code(round.artifacts.map(({ name }) => name).join(', ')),
    Output: code(round.output),
    Folder: code(folder),
  };
  return (
    <Card title="Receipt" aside={<CopyButton text={JSON.stringify(receipt, null, 2)} what="the receipt as JSON" />}>
      <dl className="receipt">
        {Object.entries(facts)
          .filter(([, value]) => Boolean(value))
          .map(([name, value]) => (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd className="clipped">{value}</dd>
            </div>
          ))}
      </dl>
    </Card>
  );
}

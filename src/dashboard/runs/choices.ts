import type { Failure } from '../../base/errors.ts';
import type { InputOf } from '../../contract/index.ts';

/** One thing that a person can tell a stopped step. */
export interface Choice {
  label: string;
  flags: Pick<InputOf<'resume'>, 'retry' | 'skip' | 'reject' | 'input'>;
  /** What has then become of the step. */
  outcome: string;
  /** For a choice that cannot be undone, what is asked first. */
  question?: { title: string; consequence: string; yes: string };
}

const REJECT: Choice = { label: 'Reject', flags: { reject: true }, outcome: 'was rejected, which fails it' };

const RESEND: Choice = {
  label: 'Ask again',
  flags: { retry: true },
  outcome: 'is asked again, in a new round',
  question: {
    title: 'Send this prompt again?',
    consequence: 'The site may have had it once already. This sends it in a new round, which uses your quota.',
    yes: 'Send it again',
  },
};

const isQuestion = ({ details }: Failure): boolean => details.cause === 'rejected' || details.cause === 'not_answered';

const skipOf = (need: Failure): Choice => ({
  label: 'Skip the step',
  flags: { skip: true },
  outcome: 'is skipped',
  question: {
    title: isQuestion(need) ? 'Go on although nobody agreed?' : 'Skip this step?',
    consequence: isQuestion(need)
      ? 'The steps after the question will be taken without a yes. That cannot be undone.'
      : 'The steps after it will be taken without its value. That cannot be undone.',
    yes: 'Skip it',
  },
});

/** The choices that can work for a stopped step, the likeliest first. */
export function choicesFor(need: Failure, input: string): Choice[] {
  const { code, details } = need;
  if (code === 'approval_needed') return [{ label: 'Approve', flags: {}, outcome: 'was approved' }, REJECT];
  if (code === 'input_needed') return [{ label: 'Answer', flags: { input }, outcome: 'was answered' }, REJECT];
  if (details.remedy === 'resend') return [RESEND, skipOf(need)];
  if (details.remedy === 'correct') return [skipOf(need)];
  if (details.remedy === 'resume')
    return [{ label: isQuestion(need) ? 'Ask again' : 'Resume', flags: {}, outcome: 'is taken again' }, skipOf(need)];
  return [
    { ...skipOf(need), label: 'It took effect: skip it' },
    {
      label: 'It did not: take it again',
      flags: { retry: true },
      outcome: 'is taken again',
      question: {
        title: 'Take this step again?',
        consequence: 'If it did take effect, this does it a second time.',
        yes: 'Take it again',
      },
    },
  ];
}

import { z } from 'zod';
import { artifactSchema, excerptSchema, modesSchema } from './modes.ts';
import { problems, type ProblemCode } from './problems.ts';
import { storedFileSchema } from './stored-files.ts';

export const RECORD_VERSION = 4;

export const stepSchema = z.enum([
  'queued',
  'leasing',
  'preflight',
  'preparing',
  'sending',
  'awaiting',
  'capturing',
  'captured',
  'failed',
  'cancelled',
  'coolingDown',
  'rollingOver',
  'recovering',
  'needsHuman',
]);

const time = z.number();
const problemCode = z.enum(Object.keys(problems) as ProblemCode[]);
const conversationSchema = z.object({ id: z.string(), url: z.string() });

/** An open tab that the caller named, as it was at dispatch. It is borrowed: a round never closes it. */
const namedTabSchema = z.object({
  /** As `tab.list` shows it. */
  id: z.int(),
  run: z.string(),
  targetId: z.string(),
  title: z.string(),
  /** It was opened for this round. */
  isNew: z.boolean(),
  /** The file that is to go on naming this tab and its conversation. */
  binding: z.object({ kind: z.enum(['project', 'memory']), file: z.string() }).nullable(),
});

/** The user's focus. `shown` has every window's front tab if the browser does not say which window is theirs. */
const focusSchema = z.object({ windowId: z.int().nullable(), tabId: z.int().nullable(), shown: z.array(z.string()) });

/** A model and how hard it is to think. Null leaves that as the account has it. */
const choiceSchema = z.object({ model: z.string().nullable(), effort: z.string().nullable() });

/** What the site's picker showed: its button's label and, if it was opened, what was ticked. */
const selectionSchema = choiceSchema.extend({ label: z.string().nullable() });

/** A panel's terms, of which each of its rounds has a copy. */
const panelSchema = z.object({
  id: z.string(),
  sites: z.array(z.string()),
  /** Null waits for every site. */
  quorum: z.int().nullable(),
  judge: z
    .object({ provider: z.string(), choice: choiceSchema, url: z.string().nullable(), modes: modesSchema.optional() })
    .nullable(),
  output: z.string().nullable(),
  /** Only the judge has this: the sites whose answers it was shown. */
  compared: z.array(z.string()).optional(),
  isRestored: z.literal(true).optional(),
});

/** What was asked. Fixed at dispatch, but for `profile`; the prompt's text is stored beside the record. */
const requestSchema = z.object({
  provider: z.string(),
  /** The browser that runs the round: the first of `profiles`, until another admits it. */
  profile: z.string(),
  profiles: z.array(z.string()),
  /** The machine that submitted it, and writes its files. */
  machine: z.string(),
  sentinel: z.string(),
  /** `page`: somebody else sent the message, so the round has no prompt and only collects the answer. */
  sentinelFrom: z.enum(['us', 'caller', 'page']),
  title: z.string(),
  promptHash: z.string(),
  promptChars: z.int(),
  /** Equal for dispatches that ask for the same thing. */
  fingerprint: z.string(),
  key: z.string().nullable(),
  label: z.string().nullable(),
  /** Who asked, if that was recorded. */
  askedBy: z.string().optional(),
  parentId: z.string().nullable(),
  /** It takes its parent's thread to another site. The transcript is its prompt's first `chars`, or else is attached. */
  transcript: z.object({ chars: z.int() }).optional(),
  /** The page to start from; null is a new chat. */
  url: z.string().nullable(),
  tab: namedTabSchema.nullable(),
  output: z.string().nullable(),
  /** Further files to keep up to date. Only their format can read the options. */
  files: z.object({ format: z.string(), options: z.record(z.string(), z.unknown()) }).nullable(),
  choice: choiceSchema,
  attachments: z.array(storedFileSchema),
  /** How long the site may take over each attachment. */
  uploadMs: z.number().default(300_000),
  modes: modesSchema.optional(),
  panel: panelSchema.optional(),
  mayRollOver: z.boolean(),
  deadlineMs: z.number(),
  graceMs: z.number(),
  cooldownMs: z.number(),
  rateLimitRetries: z.int(),
  spacingMs: z.number(),
});

const answerSchema = z.object({
  hash: z.string(),
  chars: z.int(),
  /** Null for a partial text. */
  proof: z.enum(['sentinel', 'stream_end', 'artifact']).nullable(),
  capture: z.enum(['stream', 'copy', 'dom', 'stored']),
  artifacts: z.array(artifactSchema).optional(),
  citations: z.array(z.object({ url: z.string(), title: z.string().nullable() })).optional(),
  excerpt: excerptSchema.optional(),
  /** The hash of the text of a value that matched a schema. */
  valueHash: z.string().optional(),
  isArchived: z.boolean().optional(),
});

/** All of a round but its version and step: the machine's context. */
const contextSchema = z.object({
  id: z.string(),
  request: requestSchema,
  createdAt: time,
  updatedAt: time,
  endedAt: time.nullable(),
  /** The one job that may act for this round. */
  jobId: z.string().nullable(),
  leasedAt: time.nullable(),
  tabId: z.int().nullable(),
  holdsTab: z.boolean(),
  /** The named tab was still as its caller saw it when the round first came to it. */
  tabVerified: z.boolean(),
  focus: z.object({ before: focusSchema, after: focusSchema, hasMoved: z.boolean() }).nullable(),
  holdsConversation: z.boolean(),
  /** The account admits no other round until this one finds the site usable. */
  holdsAccount: z.boolean(),
  /** The round has been admitted before, so it goes to the front of the queue. */
  resumed: z.boolean(),
  coolUntil: time.nullable(),
  conversation: conversationSchema.nullable(),
  rolledOverFrom: conversationSchema.nullable(),
  sent: z.enum(['no', 'yes', 'unknown']),
  /** The round has reached `sending`, so it belongs to its profile for good. */
  pinned: z.boolean(),
  /** The latch of the send that may be in flight. Only proof about this very latch allows another. */
  latchId: z.string().nullable(),
  acceptedAt: time.nullable(),
  deadlineAt: time.nullable(),
  cancelRequested: z.boolean(),
  counts: z.object({
    crashes: z.int(),
    refusedSends: z.int(),
    rateLimits: z.int(),
    /** How often in a row the round has had to repeat a step, for a reason that has no count of its own. */
    setbacks: z.int().default(0),
    /** How often it has found the site or the browser unreachable. */
    waits: z.int().default(0),
  }),
  problem: z.object({ code: problemCode, message: z.string() }).nullable(),
  selection: selectionSchema.nullable(),
  /** The transcript and files of the full conversation, which a rollover attached. */
  carried: z.array(storedFileSchema).default([]),
  model: z.string().nullable(),
  answer: answerSchema.nullable(),
  /** The parts of the page that no known selector found, and the fallback did. */
  fallback: z.array(z.string()).default([]),
  warnings: z.array(z.string()),
});

export const roundSchema = contextSchema.extend({ version: z.literal(RECORD_VERSION), step: stepSchema });

export type Step = z.infer<typeof stepSchema>;
export type Conversation = z.infer<typeof conversationSchema>;
export type NamedTab = z.infer<typeof namedTabSchema>;
export type Focus = z.infer<typeof focusSchema>;
export type Choice = z.infer<typeof choiceSchema>;
export type Selection = z.infer<typeof selectionSchema>;
export type RoundRequest = z.infer<typeof requestSchema>;
export type Answer = z.infer<typeof answerSchema>;
export type RoundContext = z.infer<typeof contextSchema>;
export type Round = z.infer<typeof roundSchema>;

export const zeroCounts = { crashes: 0, refusedSends: 0, rateLimits: 0, setbacks: 0, waits: 0 };

export function newRound(id: string, request: RoundRequest, conversation: Conversation | null, at: number): Round {
  return {
    version: RECORD_VERSION,
    step: 'queued',
    id,
    request,
    createdAt: at,
    updatedAt: at,
    endedAt: null,
    jobId: null,
    leasedAt: null,
    tabId: null,
    holdsTab: false,
    tabVerified: false,
    focus: null,
    holdsConversation: false,
    holdsAccount: false,
    resumed: false,
    coolUntil: null,
    conversation,
    rolledOverFrom: null,
    sent: request.sentinelFrom === 'page' ? 'unknown' : 'no',
    pinned: false,
    latchId: null,
    acceptedAt: null,
    deadlineAt: null,
    cancelRequested: false,
    counts: { ...zeroCounts },
    problem: null,
    selection: null,
    carried: [],
    model: null,
    answer: null,
    fallback: [],
    warnings: [],
  };
}

import { isRunId } from '../contract/ids.ts';

/** One hash tag for every key, so that scripts may touch any of them. */
const prefix = '{surf}';

export const keys = {
  round: (id: string) => `${prefix}:round:${id}`,
  /** A round's hash or a run's, by the id's prefix. */
  record: (id: string): string => (isRunId(id) ? keys.run(id) : keys.round(id)),
  journal: (id: string) => `${prefix}:journal:${id}`,
  heartbeat: (id: string) => `${prefix}:heartbeat:${id}`,
  progressSamples: (id: string) => `${prefix}:glimpses:${id}`,
  evidence: (id: string) => `${prefix}:evidence:${id}`,
  byKey: (key: string) => `${prefix}:key:${key}`,
  byFingerprint: (fingerprint: string) => `${prefix}:same:${fingerprint}`,
  /** The ids of the rounds that one chat request has queued, and whose reply nobody has had. */
  unanswered: (digest: string) => `${prefix}:unanswered:${digest}`,
  byRequest: (id: string) => `${prefix}:request:${id}`,

  // Sorted sets of round ids. `indexes.ts` says which a round is in.
  all: `${prefix}:rounds`,
  index: (field: string, value: string) => `${prefix}:${field}:${value}`,
  waiting: (account: string) => `${prefix}:waiting:${account}`,
  slots: (account: string) => `${prefix}:slots:${account}`,
  holds: (account: string) => `${prefix}:holds:${account}`,
  sendTurn: (account: string) => `${prefix}:turn:${account}`,
  conversation: (id: string) => `${prefix}:conversation:${id}`,
  namedTab: (targetId: string) => `${prefix}:named-tab:${targetId}`,
  bySentinel: (sentinel: string) => `${prefix}:sentinel:${sentinel}`,
  byAnswer: (hash: string) => `${prefix}:answer:${hash.slice(0, 16)}`,
  withJob: (profile: string) => `${prefix}:with-job:${profile}`,
  ended: (machine: string) => `${prefix}:ended:${machine}`,
  endedAs: (state: string) => `${prefix}:ended-as:${state}`,
  spent: (account: string) => `${prefix}:spent:${account}`,
  askedOrder: `${prefix}:asked-order`,
  owingFiles: (machine: string) => `${prefix}:undelivered:${machine}`,
  sentIn: (conversation: string) => `${prefix}:said-in:${conversation}`,
  blobUsers: (hash: string) => `${prefix}:blob-users:${hash}`,
  /** What `last` means to a caller. */
  latest: (caller: string) => `${prefix}:latest:${caller}`,
  setAside: `${prefix}:set-aside`,

  /** `cooldown` and `paused`, each scored by the time that it ends. */
  stops: (account: string) => `${prefix}:stops:${account}`,
  /** Account to a digest of who is signed in there. */
  logins: `${prefix}:logins`,
  /** Account to what its site was last seen to make of its sign-in, and when. */
  signIns: `${prefix}:sign-ins`,
  displacedChoice: (account: string) => `${prefix}:displaced-choice:${account}`,
  layoutFailures: (account: string) => `${prefix}:layout-failures:${account}`,
  lastTabId: `${prefix}:last-tab`,
  tab: (id: number) => `${prefix}:tab:${id}`,
  /** Tab id to round id or, for a tab that `login` opened, to when it lapses. */
  tabs: (profile: string) => `${prefix}:tabs:${profile}`,
  /** The targets that `--create-tab` opened, scored by their last use. */
  keptTabs: (profile: string) => `${prefix}:kept-tabs:${profile}`,
  bindings: (kind: string, machine: string) => `${prefix}:${kind}:${machine}`,
  tabMemory: (targetId: string) => `${prefix}:tab-memory:${targetId}`,
  /** A file on its way between machines, and the hashes of all such, scored by when they were shared. */
  blob: (hash: string) => `${prefix}:blob:${hash}`,
  sharedBlobs: `${prefix}:shared-blobs`,
  machines: `${prefix}:machines`,
  /** A stream of the rounds and runs that have ended or need a person, and that a machine has yet to announce. */
  outbox: (machine: string) => `${prefix}:outbox:${machine}`,

  /** A workflow run's record, and the latest mark of each of its nodes. Its journal is where a round's is. */
  run: (id: string) => `${prefix}:run:${id}`,
  runNodes: (id: string) => `${prefix}:run-nodes:${id}`,
  runByKey: (key: string) => `${prefix}:run-key:${key}`,
  runs: (state = 'all') => `${prefix}:runs:${state}`,
  /** Scored by when the runner is next needed. */
  runsDue: (machine: string) => `${prefix}:runs-due:${machine}`,
  runsAwaiting: (machine: string) => `${prefix}:runs-awaiting:${machine}`,
  runsEnded: (machine: string) => `${prefix}:runs-ended:${machine}`,

  /** How many writes this machine has made. Its home has the same count. */
  writeCount: (machine: string) => `${prefix}:write-count:${machine}`,
  /** On a shared Redis only: the id of each archived round and run, to the machine whose home has it. */
  archived: `${prefix}:archived`,
  /** Present while a round or run is about to be written to, and so must not be archived. */
  inUse: (id: string) => `${prefix}:in-use:${id}`,
  /** The deleted rounds and runs whose files this machine has yet to remove. */
  deleted: (machine: string) => `${prefix}:deleted:${machine}`,

  queues: `${prefix}:queue`,
  eventBus: `${prefix}:news`,
};

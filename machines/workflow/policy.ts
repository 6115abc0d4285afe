/** A policy as a run keeps it. `src/contract/policy.ts` has its schema. */
export interface Policy {
  version: 1;
  /** The path of its file. */
  source: string;
  allowedOrigins: string[];
  deniedOrigins: string[];
  allowUploads: boolean | 'explicit-only';
  allowEvaluate: boolean;
  /** Left out, it allows the files that a command names, but no `file:` page. */
  allowFileAccess?: boolean;
  allowClipboardRead: boolean;
  allowClipboardWrite: boolean | 'explicit-only';
}

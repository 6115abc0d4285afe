import { registerJobProvider } from './job-provider.ts';
import { piTools, type PiTool } from './tools.ts';

/** The part of Pi's extension API that surf uses. */
interface Pi {
  registerTool(tool: PiTool): void;
  on(event: 'session_start' | 'session_shutdown', listener: () => void): void;
}

/** surf as an extension of the Pi coding agent. It starts no engine until a tool or a job needs one. */
export default function surfExtension(pi: Pi): void {
  for (const tool of piTools()) pi.registerTool(tool);
  let unregister: (() => void) | undefined;
  pi.on('session_start', () => (unregister = registerJobProvider()));
  pi.on('session_shutdown', () => unregister?.());
}

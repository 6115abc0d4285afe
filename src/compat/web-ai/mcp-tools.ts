/** One of `web-ai`'s MCP tools, as the compat command that does its work. */
export interface WebAiTool {
  name: string;
  description: string;
  command: string;
  /** The command's field for each of the tool's. */
  fields: Record<string, string>;
  required: string[];
  fixed?: object;
  /** Its `timeout` bounds the wait, rather than the round. */
  waits?: boolean;
}

const site = { provider: 'vendor', vendor: 'vendor' };
const same = (...fields: string[]) => Object.fromEntries(fields.map((field) => [field, field]));

export const webAiToolTable: WebAiTool[] = [
  {
    name: 'web_ai_submit_prompt',
    description: 'Send a prompt, and return its sessionId.',
    command: 'web-ai send',
    fields: {
      ...site,
      ...same('prompt', 'system', 'context', 'model', 'family', 'effort', 'url', 'timeout'),
      reasoningEffort: 'effort',
      filePath: 'file',
      inlineOnly: 'inline_only',
      maxUploadFileSize: 'max_upload_file_size',
    },
    required: ['prompt'],
  },
  {
    name: 'web_ai_work_send',
    description: 'Start a task in Work, and return its sessionId.',
    command: 'web-ai work send',
    fields: same('prompt', 'power', 'timeout'),
    required: ['prompt'],
  },
  {
    name: 'web_ai_wait_response',
    description: "Wait for a session's answer. On the status timeout it goes on: call this again.",
    command: 'web-ai poll',
    fields: { ...site, sessionId: 'session', timeout: 'timeout' },
    required: ['sessionId'],
    waits: true,
  },
  {
    name: 'web_ai_session_resume',
    description: "Look at a failed session's conversation again, and wait for its answer. It never sends.",
    command: 'web-ai sessions',
    fields: { ...site, sessionId: 'session', timeout: 'timeout' },
    fixed: { action: 'resume' },
    required: ['sessionId'],
    waits: true,
  },
  {
    name: 'web_ai_copy_markdown',
    description: "Return the newest session's answer as Markdown.",
    command: 'web-ai poll',
    fields: site,
    required: [],
    waits: true,
  },
  {
    name: 'web_ai_doctor',
    description: 'Show whether the browser answers, and any hold on the account.',
    command: 'web-ai status',
    fields: site,
    required: [],
  },
];

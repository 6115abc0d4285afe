import { readFileSync } from 'node:fs';
import { build } from '../contract/protocol.ts';
import { distPath } from '../home/paths.ts';
import type { ToolsApi } from './injected/tools/main.ts';

/** The key of the tools script. It names the build, so that a page that outlives an upgrade gets the new script. */
export const TOOLS_NAME = `surf ${build.builtAt}`;
const TOOLS_KEY = `Symbol.for('${TOOLS_NAME}')`;
/** An expression for the tools script in a page, which is undefined until `toolsSource` has run there. */
export const TOOLS = `globalThis[${TOOLS_KEY}]`;
export const toolsSource = `{const SURF_TOOLS_KEY = ${TOOLS_KEY};${readFileSync(distPath('tools-script.js'), 'utf8')}}`;

/** An expression that calls a tool, and gives a `ToolReply` as JSON. */
export const toolsCall = (name: keyof ToolsApi, args: unknown[], nextRef = 0): string =>
  `${TOOLS}?.call('${name}', ${JSON.stringify(args)}, ${nextRef})`;

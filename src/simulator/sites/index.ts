import { aistudio } from './aistudio.ts';
import { appBuilder } from './app-builder.ts';
import { claude } from './claude.ts';
import { deepseek } from './deepseek.ts';
import { gemini } from './gemini.ts';
import { grok } from './grok.ts';
import { grokOnX } from './grok-x.ts';
import { kimi } from './kimi.ts';
import { perplexity } from './perplexity.ts';
import type { SiteSkin } from './skin.ts';

/** Every site but ChatGPT, which has a server and a page of its own. */
export const skins: SiteSkin[] = [claude, gemini, grok, grokOnX, kimi, perplexity, aistudio, appBuilder, deepseek];

import { claude } from './claude.ts';
import { gemini } from './gemini.ts';
import type { SiteSkin } from './skin.ts';

/** Every site but ChatGPT, whose wire format is known and which so has a server and a page of its own. */
export const skins: SiteSkin[] = [claude, gemini];

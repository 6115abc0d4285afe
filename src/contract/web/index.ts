import { withNames } from '../define.ts';
import { fetchCommands } from './fetch.ts';

export const webCommands = withNames({ ...fetchCommands });

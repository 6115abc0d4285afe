import { withNames } from '../define.ts';
import { fetchCommands } from './fetch.ts';
import { searchCommands } from './search.ts';

export const webCommands = withNames({ ...fetchCommands, ...searchCommands });

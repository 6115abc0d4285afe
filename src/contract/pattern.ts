export { literally } from '../../machines/pattern.ts';

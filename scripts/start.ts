import { createRequire } from 'node:module';

// npm runs scripts in the package's folder; paths on the command line are the caller's.
process.chdir(process.env.INIT_CWD ?? '.');
if (process.argv.length === 2) process.argv.push('demo');
createRequire(import.meta.url)('../dist/cli.cjs');

/* The entry of the full bundle, which is the command line or, for a workflow's step, its helper process. */

void (process.argv[2] === '__helper' ? import('../local/helper/main.ts') : import('./main.ts'));

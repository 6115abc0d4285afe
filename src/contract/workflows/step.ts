/** How the worker tells a command line that it runs which half of a step is wanted. They are no settings. */
export const STEP_VARIABLES = { key: '_SURF_STEP_KEY', round: '_SURF_STEP_ROUND' } as const;

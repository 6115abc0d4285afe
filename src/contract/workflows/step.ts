/** How the worker tells a step's command line which half of the step is wanted, and for whom. They are no settings. */
export const STEP_VARIABLES = {
  key: '_SURF_STEP_KEY',
  round: '_SURF_STEP_ROUND',
  hidesSecrets: '_SURF_STEP_HIDES_SECRETS',
} as const;

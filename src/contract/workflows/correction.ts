/** Whether an input of `resume` brings a corrected workflow. It is apart from the declaration, which loads zod. */
export const hasCorrection = (input: object): boolean =>
  Object.entries(input).some(
    ([field, value]) =>
      ['file', 'workflow', 'definition', 'arg', 'args', 'prepared'].includes(field) && value !== undefined,
  );

import type { PickerDriver } from './injected/chat/picker-driver.ts';
import type { PickerReply, PickerStep } from './injected/chat/types.ts';

/** The model picker could not be set as wanted. `note` is the site's message about an allowance that is used up. */
export class PickerError extends Error {
  constructor(
    message: string,
    readonly note?: string,
  ) {
    super(message);
  }
}

export type Picker = Pick<PickerDriver, PickerStep>;

/** The chat script's model picker, over the caller's connection. Each method is one call to the page. */
export function remotePicker(call: (step: PickerStep, args: unknown[]) => Promise<PickerReply>): Picker {
  const remote =
    (step: PickerStep) =>
    async (...args: unknown[]) => {
      const { value, failure } = await call(step, args);
      if (failure) throw new PickerError(failure.message, failure.note);
      return value as never;
    };
  return {
    arrive: remote('arrive'),
    models: remote('models'),
    efforts: remote('efforts'),
    read: remote('read'),
    setModel: remote('setModel'),
    setEffort: remote('setEffort'),
    setStop: remote('setStop'),
    close: remote('close'),
  };
}

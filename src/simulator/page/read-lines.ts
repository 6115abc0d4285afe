import { cipher } from '../conditions.ts';

/** Yields a reply's text as it arrives, in pieces that end at a line break. */
export async function* wholeLines(response: Response): AsyncGenerator<string> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let pending = '', part = await reader.read(); !part.done; part = await reader.read()) {
    pending += response.headers.has('sim-cipher') ? cipher(part.value) : part.value;
    const whole = pending.lastIndexOf('\n') + 1;
    yield pending.slice(0, whole);
    pending = pending.slice(whole);
  }
}

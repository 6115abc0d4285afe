/** The limits on what is kept of each tab's console and traffic. The oldest entry is dropped first. */
export const MAX_CONSOLE_MESSAGES = 1000;
export const MAX_CONSOLE_CHARS = 4000;
export const MAX_REQUESTS = 1000;
export const MAX_URL_CHARS = 4000;
export const MAX_SOCKET_FRAMES = 200;
export const MAX_FRAME_CHARS = 2000;
export const BODY_BYTES = 256 * 1024;
export const MAX_BODY_BYTES = 8 * 1024 * 1024;
export const TAB_BODY_BYTES = 8 * 1024 * 1024;
export const MAX_TAB_BODY_BYTES = 64 * 1024 * 1024;
export const MAX_TRACE_BYTES = 32 * 1024 * 1024;
export const MAX_WATCH_MS = 30_000;
export const MAX_ACTIVITY = 300;
export const MAX_RECORDED_EVENTS = 5000;
export const MAX_TRACED_REQUESTS = 2000;
export const MAX_SMOKE_URLS = 50;

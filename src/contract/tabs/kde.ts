import { z } from 'zod';
import { defineLocalCommand, presets, SERVES } from '../define.ts';
import { choice, toggle, wholeNumber } from '../fields.ts';
import { asJson, noText } from '../text.ts';

const kdeWindow = z.object({
  x11_window_id: z.string(),
  /** From 0. A window that is on every desktop has -1. */
  desktop_index: z.int(),
  wm_class: z.string(),
  title: z.string(),
});
export type KdeWindow = z.infer<typeof kdeWindow>;

export const kdeSpaces = z.object({
  schema: z.literal('surf.kde_spaces.v1'),
  source: z.enum(['local', 'helper']),
  helper_available: z.boolean(),
  kde_available: z.boolean(),
  windows_available: z.boolean(),
  session: z.object({
    xdg_session_type: z.string(),
    kde_full_session: z.string(),
    display: z.string(),
    wayland_display: z.string(),
  }),
  /** From 0, as a window's is. */
  current_desktop_index: z.int().nullable(),
  current_desktop_id: z.string().nullable(),
  desktop_count: z.int().nullable(),
  current_activity_id: z.string().nullable(),
  windows: z.array(kdeWindow),
  issues: z.array(z.string()),
});
export type KdeSpaces = z.infer<typeof kdeSpaces>;

export const kdeCommands = {
  'kde.spaces': defineLocalCommand({
    summary: "List KDE's virtual desktops and the windows on them.",
    example: 'surf kde.spaces',
    ...presets({ topic: 'setup', step: 'caller' }).reads,
    input: z.strictObject({ helper: toggle('Look at this session, and ask no helper').default(true) }),
    output: kdeSpaces,
    text: asJson,
  }),
  'kde.helper': defineLocalCommand({
    summary: "Serve this KDE session's desktops and windows to shells outside it, until interrupted.",
    example: 'surf kde.helper',
    ...presets({ topic: 'setup', step: SERVES }).once,
    input: z.strictObject({
      host: choice(['127.0.0.1', 'localhost'], 'Only loopback; from elsewhere, use a tunnel').default('127.0.0.1'),
      port: wholeNumber('N', 'By default SURF_KDE_HELPER_PORT, or 8765; 0 picks a free one').max(65_535).optional(),
    }),
    output: z.object({}),
    update: z.object({
      schema: z.literal('surf.kde_helper_started.v1'),
      host: z.string(),
      port: z.int(),
      /** The file that has its address, with the token. */
      url_file: z.string(),
    }),
    text: noText,
    updateText: (started) => JSON.stringify(started),
  }),
};

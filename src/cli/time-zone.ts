import { readlinkSync } from 'node:fs';

const ZONE_NAME = /(?:^:?|\/zoneinfo\/)([A-Z][a-z]+(?:\/[A-Z][\w+-]*)+)$/;

function linkedZoneFile(): string {
  try {
    return readlinkSync('/etc/localtime');
  } catch {
    return '';
  }
}

/** This process's time zone. `Intl` takes 10 ms to load, so it is asked only if neither TZ nor the system names one. */
export function localTimeZone(): string {
  return (
    ZONE_NAME.exec(process.env.TZ ?? linkedZoneFile())?.[1] ?? new Intl.DateTimeFormat().resolvedOptions().timeZone
  );
}

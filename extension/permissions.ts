import type { Protocol } from 'devtools-protocol';

/* Only a managed browser's copy of the extension has `chrome.contentSettings`. */

/** `Browser.setPermission`, which `chrome.debugger` refuses, for the one permission that the engine sets. */
export async function setLocationPermission({
  permission,
  setting,
  origin,
}: Protocol.Browser.SetPermissionRequest): Promise<void> {
  if (permission.name !== 'geolocation') throw new Error(`The permission ${permission.name} cannot be set.`);
  await chrome.contentSettings.location.set({
    primaryPattern: `${origin}/*`,
    setting: setting === 'granted' ? 'allow' : 'ask',
  });
}

/** Chrome stores these settings, but a grant must end with the emulation that it was for. */
export function clearLocationPermissions(): void {
  void chrome.contentSettings?.location.clear({});
}

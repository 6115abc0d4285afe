interface Login {
  provider: string;
  profile: string;
  url: string;
  visible: boolean;
  window: 'linked' | 'unlinked' | 'closed';
}

export function loginText({ provider, profile, url, visible, window }: Login): string {
  if (window === 'closed') return `Rounds in the profile ${profile} go on.`;
  const opened = `${url} is open in the profile ${profile}`;
  if (window === 'unlinked')
    return `${opened}, in a window that nothing controls. Sign in there, then quit that browser or run:

  surf login ${provider} --profile ${profile} --done

Rounds wait until then, for at most 15 minutes, and go on by themselves.`;
  return `${opened}${visible ? '. Sign in there' : ', which has no screen. Sign in through the dashboard'}; parked rounds then go on by themselves.`;
}

export const loginText = ({ url, profile, visible }: { url: string; profile: string; visible: boolean }): string =>
  `${url} is open in the profile ${profile}${visible ? '. Sign in there' : ', which has no screen. Sign in through the dashboard'}; parked rounds then go on by themselves.`;

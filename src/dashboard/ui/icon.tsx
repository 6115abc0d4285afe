import type { ReactNode } from 'react';

export const iconPaths = {
  wave: 'M2 9c2.5-4 5-4 7 0s4.5 4 7 0 4-3 6-1M2 16c2.5-4 5-4 7 0s4.5 4 7 0 4-3 6-1',
  plus: 'M12 5v14M5 12h14',
  minus: 'M5 12h14',
  up: 'M6 15l6-6 6 6',
  down: 'M6 9l6 6 6-6',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  close: 'M6 6l12 12M18 6L6 18',
  alert: 'M12 4L2.5 20h19zM12 10v4.5M12 17.3v.2',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  search: 'M4 11a7 7 0 1014 0 7 7 0 00-14 0M16 16l4.5 4.5',
  theme: 'M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5',
  keyboard: 'M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14.5h8',
  clock: 'M3.5 12a8.5 8.5 0 1017 0 8.5 8.5 0 00-17 0M12 7.5V12l3 2',
  download: 'M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14',
  outside: 'M8 16l9-9M9 7h8v8',
};

type IconName = keyof typeof iconPaths;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={iconPaths[name]} />
    </svg>
  );
}

export function IconButton({
  icon,
  label,
  onClick,
}: {
  icon: IconName;
  label: string;
  onClick: () => void;
}): ReactNode {
  return (
    <button type="button" className={`plain tool-${icon}`} aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

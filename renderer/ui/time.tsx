import { type ReactNode, useEffect, useState } from 'react';

const clock = new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' });
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export function isToday(time: number): boolean {
  return new Date(time).toDateString() === new Date().toDateString();
}

export function formatDay(time: number): string {
  return day.format(time);
}

/** The time of day, after the date unless that is today's. */
export function formatMoment(time: number): string {
  return isToday(time) ? clock.format(time) : `${formatDay(time)}, ${clock.format(time)}`;
}

/** Counts down to `until`, as 4:59 or 1:04:59. */
export function TimeLeft({ until }: { until: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((until - now) / 1000));
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60) % 60;
  return (
    <time>
      {hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes}:{twoDigits(seconds % 60)}
    </time>
  );
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}

// Times are shown in UTC, as the audit log and the CLI give them.

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function compact(value: number): string {
  return value.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** "2027-01-02 14:38:30", from RFC 3339 in UTC. */
export function dateTime(time: string): string {
  return time.slice(0, 19).replace("T", " ");
}

export function period(since: string, until: string): string {
  const sameDay = since.slice(0, 10) === until.slice(0, 10);
  return `${dateTime(since)} to ${dateTime(until).slice(sameDay ? 11 : 0)}`;
}

const units = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function duration(seconds: number): string {
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size || seconds === size) ?? ["second", 1];
  const amount = seconds / size;
  return plural(amount < 10 ? Number(amount.toPrecision(2)) : Math.round(amount), unit);
}

export function secondsBetween(earlier: string, later: string): number {
  return (Date.parse(later) - Date.parse(earlier)) / 1000;
}

export function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 2 ? "just now" : `${duration(Math.round(seconds))} ago`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

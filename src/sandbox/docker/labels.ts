import { digest } from '../../support/digest.js';

/** Labels for a container, volume or image, in pilot's namespace. */
export function labels(values: Record<string, string | number>): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [labelName(name), String(value)]));
}

export function labelName(name: string): string {
  return `koryluspilot.${name}`;
}

/** The engine's filter for things that carry all these labels. */
export function labelled(values: Record<string, string>): { label: string[] } {
  return { label: Object.entries(labels(values)).map(([name, value]) => `${name}=${value}`) };
}

/** The value of the `koryluspilot.owner` label on all that this user's pilot makes. */
export function ownerOf(dataDir: string): string {
  return digest(dataDir);
}

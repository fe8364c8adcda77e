export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/** The names that the package installs `pilot` under. */
export const PROGRAM_NAMES = ['pilot', 'koryluspilot'] as const;

/** A process's variables. Only the CLI reads the real ones, and hands them on. */
export type Environment = Readonly<Record<string, string | undefined>>;

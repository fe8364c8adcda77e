/** What `pilot clean` is to remove from an engine or a cluster. */
export interface Cleaning {
  env: NodeJS.ProcessEnv;
  dataDir: string;
  project: string;
  /** Null for every plan. */
  plan: string | null;
  /** Whether the snapshots, which the project's plans share, go too. */
  snapshots: boolean;
}

export interface Cleaned {
  sandboxes: number;
  snapshots: number;
}

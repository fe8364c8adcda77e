import type { Phase } from '../core/state/state.js';
import type { ChangedFile } from '../git/diff.js';
import type { LiveRun } from '../store/live-run.js';

/** What a report needs of the config. */
export interface ReportConfig {
  documentsDir: string;
  protected: readonly { name: string; label: string; reviewPoints: string[] }[];
  report: { setup: string[] };
}

/** A run as a report sees it. */
export interface RunView extends LiveRun {
  /** As it was approved. */
  config: ReportConfig;
  phase: Phase;
  kindOf(file: ChangedFile): 'impl' | 'test' | 'generated';
  /** What an agent said and did, from a part of its log. */
  actionsIn(log: string, tool: string): string[];
}

import type { Replies, Verification } from '../store/page-answers.js';
import type { Activity } from './activity.js';
import type { Report } from './model.js';
import type { Question } from './questions.js';

/** All that a page shows. */
export interface Page {
  report: Report;
  /** A file has no server to take answers, and so no script either. */
  isServed: boolean;
  answers: Verification | null;
  replies: Replies;
  questions: Question[];
  activities: Activity[];
}

// The journal's values, with defaults. They need neither zod nor the plan's parser, which are slow to load for each mutant.

export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

export const planTask = (id: string, more = {}) => ({
  id,
  title: id,
  platform: '',
  line: 1,
  done: false,
  text: `- [ ] **${id}**: ${more.title ?? id}`,
  criteria: [more.title ?? id],
  protectedAreas: [],
  expectedLines: null,
  dependsOn: [],
  forPerson: false,
  verify: [],
  files: [],
  items: [],
  cites: [],
  ...more,
});

export const finding = (id: string, check = 'protected_area', weight = 'stop', more = {}) => ({
  id,
  check,
  weight,
  path: 'db/schema.sql',
  line: null,
  message: 'It changed.',
  evidence: [],
  justification: null,
  area: null,
  ...more,
});

export const commandRun = (more = {}) => ({
  command: 'test',
  isSetup: false,
  exitCode: 0,
  timedOut: false,
  flaky: false,
  excused: false,
  durationMs: 1,
  output: 'Red.',
  log: 'test.log',
  ...more,
});

export const option = (text: string, more = {}) => ({ text, recommended: false, defers: false, ...more });

export const reviewFinding = (more = {}) => ({
  title: 'Too terse',
  path: '',
  line: null,
  detail: '',
  needs_human: false,
  repeats: false,
  options: [option('Mend', { recommended: true }), option('Leave', { defers: true })],
  ...more,
});

export const workResult = (more = {}) => ({
  status: 'completed',
  summary: 'Done.',
  commit_message: '',
  no_change_reason: '',
  join_next: false,
  escalations: [],
  verification_items: [],
  protected_changes: [],
  protected_checks: [],
  decisions: [],
  left_for_person: [],
  justifications: [],
  ...more,
});

export const reviewResult = (more = {}) =>
  workResult({ verdict: 'approve', criteria: [], rulings: [], findings: [], ...more });

export const question = (more = {}) => ({
  question: 'Delete the old rows?',
  reason: '',
  options: [],
  recommended: 'Yes',
  ...more,
});

/** The person's answer to a report of one item. */
export const verdict = (status: string, more = {}) => ({
  kind: 'verdict',
  version: 1,
  items: [{ id: 'a', number: 1, title: 'A', subject: '', status, comment: '' }],
  comment: '',
  ...more,
});

// Turns for a `Night`.

export const RED = { fails: true };
export const CRASH = { crashes: true };
export const ASKS = { result: { status: 'escalated', escalations: [question()] } };
export const failing = (cause: string, more = {}) => ({ failure: { cause, message: cause, ...more } });
export const objects = (more = {}, verdict = 'request_changes') => ({
  result: { verdict, findings: [reviewFinding(more)] },
});
export const finds = (...findings: object[]) => ({ findings });

import type { Dispatcher } from 'undici';
import type { Environment } from '../../support/environment.js';

export interface ForgeDeps {
  /** The person's own, for their sign-in. */
  env: Environment;
  tell(message: string): void;
  /** The way to a server, through this machine's proxy. */
  dispatcherFor(url: URL): Promise<Dispatcher>;
}

/** Where a repository is on its forge. */
export interface Place {
  /** The forge's own address, without a final slash. */
  site: string;
  /** Such as `team/shop`. */
  path: string;
}

/** The repository that takes the requests, and the one that has their branches, which may be a fork of it. */
export interface Places {
  target: Place;
  source: Place;
}

/** A pull request, or a merge request. */
export interface ChangeRequest {
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  isDraft: boolean;
  title: string;
  base: string;
  /** Its branch's commit, or the last that it had. */
  head: string;
  body: string;
}

export interface NewRequest {
  branch: string;
  base: string;
  title: string;
  body: string;
  isDraft: boolean;
}

/** Its text is untrusted, whoever wrote it. */
export interface Comment {
  /** No other comment of the repository has it. */
  id: string;
  author: string;
  body: string;
  url: string;
}

/** A conversation about some lines, or with a null place one comment on the whole request. */
export interface Thread {
  place: { path: string; line: number | null } | null;
  comments: Comment[];
  reply(text: string): Promise<void>;
}

export interface FailedCheck {
  name: string;
  /** What it said of itself, and its log where the forge keeps one. */
  output(): Promise<string>;
}

export interface Issue {
  url: string;
  title: string;
  /** Some forges number their requests among the issues. */
  isRequest: boolean;
  /** Its description comes first. */
  comments: Comment[];
}

/** All that pilot does on a forge. It cannot merge. */
export interface Forge {
  /** How text there names a request, before its number. */
  sign: '#' | '!';
  /** Where repositories keep their template for a description, in lower case. */
  templates: readonly string[];
  /** The ref under which the target keeps a request's last commit. */
  headRef(request: ChangeRequest): string;
  /** Those from this branch of the source, the newest first. */
  requestsFrom(branch: string): Promise<ChangeRequest[]>;
  open(request: NewRequest): Promise<ChangeRequest>;
  update(request: ChangeRequest, change: Pick<NewRequest, 'base' | 'body'>): Promise<void>;
  markReady(request: ChangeRequest): Promise<void>;
  /** Those that are not resolved. An approval is none. */
  threads(request: ChangeRequest): Promise<Thread[]>;
  comment(request: ChangeRequest, text: string): Promise<void>;
  failedChecks(request: ChangeRequest): Promise<FailedCheck[]>;
  issue(number: number): Promise<Issue>;
  /** The account that is signed in. */
  user(): Promise<string>;
  /** False also when the forge will not say. */
  canWrite(login: string): Promise<boolean>;
}

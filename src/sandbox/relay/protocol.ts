// What pilot and the relay agree on. The relay is an HTTP/2 server on its own stdio, and a path is /ROUTE/MARK.

export type Route =
  /** Answers with the gateway's port. */
  | 'hello'
  /** Is answered when a connection comes to the gateway, and then carries it. */
  | 'accept'
  /** Closes a connection once all that pilot wrote is delivered. HTTP/2 ends a session whose client resets often. */
  | 'hang-up'
  /** Takes `HOST:PORT` for a mark, and has that port of the loopback lead to the gateway. */
  | 'forward'
  /** A command's three streams, which are opened before its `run`. */
  | 'stdin'
  | 'stdout'
  | 'stderr'
  /** Takes a `RunRequest`, and answers with an `RunResponse`. */
  | 'run'
  | 'stop'
  /** Stands for a command that runs on a terminal, outside the relay. Ending it ends what that command left. */
  | 'hold';

export interface RunRequest {
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
}

/** The counts let pilot prove that no output was lost on the way. */
export interface RunResponse {
  code: number;
  stdoutBytes: number;
  stderrBytes: number;
}

/** Holds a command's mark, which its descendants inherit even when they leave its process group. */
export const MARK_VARIABLE = 'PILOT_PROCESS_MARK';

/** Names a temporary folder that a command of pilot's may make, and that the relay removes when it ends. */
export const SCRATCH_VARIABLE = 'PILOT_SCRATCH';

/** Tells the relay that it has a container to itself, where every new process comes from one of its commands. */
export const OWN_CONTAINER_FLAG = '--own-container';

/** Tells the relay to end when pilot's pings stop, for a link whose loss may never close its stdin. */
export const IMPATIENT_FLAG = '--impatient';

/** The relay's name in the list of processes. */
export const RELAY_TITLE = 'pilot-relay';

const MIB = 1024 * 1024;
export const CONNECTION_WINDOW = 16 * MIB;
export const MAX_CONNECTIONS = 512;
export const SESSION_OPTIONS = {
  settings: { initialWindowSize: MIB, enablePush: false },
  // In megabytes. Node's default of 10 refuses new streams as soon as a few windows are full.
  maxSessionMemory: 2 * MAX_CONNECTIONS,
};

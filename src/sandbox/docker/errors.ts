import { hasCode, messageOf, PilotError } from '../../support/errors.js';
import { SandboxFault, SandboxOutage } from '../sandbox.js';

/** No container engine answers. */
export class EngineUnavailable extends PilotError {}

/** An image cannot be pulled, built or used. */
export class ImageUnavailable extends PilotError {}

/** The image that the config names cannot be pulled or built. */
export class ProjectImageUnavailable extends ImageUnavailable {}

export class ImageLacksGit extends ImageUnavailable {}

/** Some of `sandbox.packages` are not in the image's distribution. */
export class PackagesUnknown extends ImageUnavailable {
  readonly packages: readonly string[];

  constructor(message: string, cure: string, packages: readonly string[]) {
    super(message, cure);
    this.packages = packages;
  }
}

const NOT_MODIFIED = 304;
const NOT_FOUND = 404;
const CONFLICT = 409;
const CONNECTION_ERRORS = [
  'ECONNREFUSED',
  'ECONNRESET',
  'ENOENT',
  'EPIPE',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'ENOTFOUND',
  'EAI_AGAIN',
];

/** Null when the engine has no such thing. */
export function ifPresent<T>(request: Promise<T>): Promise<T | null> {
  return tolerating([NOT_FOUND, NOT_MODIFIED], request);
}

/** For tidying up, where something that has gone or is still in use can be left alone. */
export function ifUnused<T>(request: Promise<T>): Promise<T | null> {
  return tolerating([NOT_FOUND, CONFLICT], request);
}

/** Words any failure of the engine as a fault of the sandbox. */
export async function withEngine<T>(purpose: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PilotError) throw error;
    const isDown = CONNECTION_ERRORS.some((code) => hasCode(error, code));
    throw new (isDown ? SandboxOutage : SandboxFault)(
      `The container engine could not ${purpose}: ${messageOf(error).trim()}`,
      'Check that the engine is running and has disk space, then run the command again.',
      { cause: error },
    );
  }
}

function tolerating<T>(statuses: readonly unknown[], request: Promise<T>): Promise<T | null> {
  return request.catch((error: unknown) => {
    if (error instanceof Error && 'statusCode' in error && statuses.includes(error.statusCode)) return null;
    throw error;
  });
}

import { z } from 'zod';
import { PilotError } from '../support/errors.js';

/** What an agent CLI is built for, in npm's words. */
export interface Platform {
  os: 'linux' | 'darwin';
  arch: 'x64' | 'arm64';
  musl: boolean;
}

const GlibcReport = z.object({ header: z.object({ glibcVersionRuntime: z.string() }) });

// Asked at load, because a report looks up the name of every open socket's peer.
const HAS_GLIBC = process.platform === 'linux' && GlibcReport.safeParse(process.report.getReport()).success;

export function hostPlatform(): Platform {
  const { platform: os, arch } = process;
  if ((os !== 'linux' && os !== 'darwin') || (arch !== 'x64' && arch !== 'arm64')) {
    throw new PilotError(
      `pilot has no agent CLIs for ${os} on ${arch}.`,
      'Run it on Linux or macOS, on x64 or arm64. On Windows, use WSL.',
    );
  }
  return { os, arch, musl: os === 'linux' && !HAS_GLIBC };
}

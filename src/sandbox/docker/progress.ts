import { createInterface } from 'node:readline';
import { z } from 'zod';

const Report = z.object({
  stream: z.string().optional(),
  status: z.string().optional(),
  id: z.string().optional(),
  error: z.string().optional(),
});

const WORTH_TELLING = /^Step \d|: Pull complete$/i;
const LINES_IN_AN_ERROR = 15;

/** Follows a pull or a build to its end. The engine reports their failures in the body of a successful answer. */
export async function followProgress(
  reports: NodeJS.ReadableStream,
  onProgress?: (message: string) => void,
): Promise<void> {
  let output: string[] = [];
  for await (const line of createInterface({ input: reports })) {
    if (line.trim() === '') continue;
    const { stream, status, id, error } = Report.parse(JSON.parse(line));
    if (error !== undefined) throw new Error([error, ...output].join('\n'));
    const text = stream?.trim() ?? `Layer ${id}: ${status}`;
    if (WORTH_TELLING.test(text)) onProgress?.(text.slice(0, 100));
    if (stream?.trim()) output = [...output, text].slice(-LINES_IN_AN_ERROR);
  }
}

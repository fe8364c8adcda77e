import { z } from 'zod';
import { repositoryPath } from '../values.js';

export const promptsTable = z.strictObject({
  implement: repositoryPath.optional().describe('A file with the prompt that starts a task.'),
  rework: repositoryPath.optional().describe('A file with the prompt after a failed gate.'),
  review: repositoryPath.optional().describe('A file with the prompt for a review.'),
  fix: repositoryPath.optional().describe("A file with the prompt that applies a review's fixes."),
  feedback: repositoryPath.optional().describe('A file with the prompt that turns your answers into tasks.'),
});

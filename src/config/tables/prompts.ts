import { z } from 'zod';
import { repositoryPath } from '../values.js';

export const promptsTable = z.strictObject({
  implement: repositoryPath.optional().describe('A file with the prompt that starts a task.'),
  rework: repositoryPath.optional().describe('A file with the prompt after a failed gate.'),
  review: repositoryPath.optional().describe('A file with the prompt for a review.'),
  fix: repositoryPath.optional().describe("A file with the prompt that applies a review's fixes."),
  final_review: repositoryPath.optional().describe('A file with the prompt for the review of the whole stack.'),
  plan: repositoryPath.optional().describe('A file with the prompt of `pilot plan`.'),
  feedback: repositoryPath.optional().describe('A file with the prompt that turns your answers into tasks.'),
});

import { it } from 'vitest';
import { restackAtRandom } from './restacking.js';

it.each([2, 3])('keeps the stack linear and every earlier tip reachable (seed %i)', restackAtRandom);

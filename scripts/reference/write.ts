import { writeFileSync } from 'node:fs';
import { shippedPath } from '../../src/support/shipped.js';
import { REFERENCE_PAGES } from './pages.js';

for (const [path, write] of Object.entries(REFERENCE_PAGES)) writeFileSync(shippedPath(path), write());

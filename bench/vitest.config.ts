import { defineConfig } from 'vitest/config';
import soak from '../vitest.soak.config.js';

// One at a time, or each would measure the others.
export default defineConfig({ test: { ...soak.test, include: ['bench/*.measure.ts'], maxWorkers: 1 } });

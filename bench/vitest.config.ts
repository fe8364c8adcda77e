import { defineConfig } from 'vitest/config';
import soak from '../vitest.soak.config.js';

export default defineConfig({ test: { ...soak.test, include: ['bench/*.measure.ts'] } });

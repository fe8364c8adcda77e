import { defineConfig } from 'vitest/config';
import engines from './vitest.engines.config.js';

export default defineConfig({ test: { ...engines.test, include: ['test/**/*.live.ts'] } });

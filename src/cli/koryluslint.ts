#!/usr/bin/env node
import { lint } from './commands/lint.js';

process.exitCode = await lint('koryluslint', process.argv.slice(2));

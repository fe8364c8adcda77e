#!/usr/bin/env node
import { lint } from './lint.js';

process.exitCode = await lint('koryluslint', process.argv.slice(2));

#!/usr/bin/env node
import { flow } from './commands/flow.js';

process.exitCode = await flow('korylusflow', process.argv.slice(2));

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Uplink } from './uplink.js';

/** Answers an agent CLI's model calls: a real upstream with the key swapped in, or the scripted model. */
export type ModelRoute = (request: IncomingMessage, response: ServerResponse, uplink?: Uplink) => Promise<void>;

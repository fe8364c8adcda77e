import type { IncomingMessage, ServerResponse } from 'node:http';

/** Answers an agent CLI's model calls: a real upstream with the key swapped in, or the scripted model. */
export type ModelRoute = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

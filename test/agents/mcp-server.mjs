// An MCP server with one tool. It speaks on stdio when it is run, and `answer` serves for HTTP.
import { createInterface } from 'node:readline';

export function answer({ id, method, params }) {
  if (id === undefined) return null;
  const stock = {
    name: 'stock',
    description: 'Counts an item.',
    inputSchema: { type: 'object', properties: { item: { type: 'string' } }, required: ['item'] },
  };
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'shop', version: '1.0.0' },
    },
    ping: {},
    'tools/list': { tools: [stock] },
    'tools/call': { content: [{ type: 'text', text: `There are 41 ${params?.arguments?.item}s left.` }] },
  }[method];
  return { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No such method.' } }) };
}

if (process.argv[2] === 'stdio') {
  for await (const line of createInterface(process.stdin)) {
    const reply = answer(JSON.parse(line));
    if (reply !== null) console.log(JSON.stringify(reply));
  }
}

// Keeps pull requests in the JSON file that GH_STATE names. It takes only the flags and fields that gh's manual has.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const FLAGS = {
  list: ['head', 'state', 'json'],
  create: ['head', 'base', 'title', 'body-file'],
  edit: ['base', 'body-file'],
};

const [, verb, ...args] = process.argv.slice(2);
const options = Object.fromEntries(FLAGS[verb].map((name) => [name, { type: 'string' }]));
const { values, positionals } = parseArgs({ args, options, allowPositionals: verb === 'edit' });
const state = JSON.parse(readFileSync(process.env.GH_STATE, 'utf8'));
state.calls.push(['pr', verb, ...args]);

if (verb === 'list') {
  const found = state.requests.filter(({ headRefName }) => headRefName === values.head);
  console.log(
    JSON.stringify(
      found.map((request) => Object.fromEntries(values.json.split(',').map((field) => [field, request[field]]))),
    ),
  );
} else if (verb === 'create') {
  const number = state.requests.length + 1;
  const url = `https://example.com/pull/${number}`;
  const fields = {
    headRefName: values.head,
    baseRefName: values.base,
    title: values.title,
    body: readFileSync(0, 'utf8'),
  };
  state.requests.push({ number, url, state: 'OPEN', isCrossRepository: false, ...fields });
  console.log(url);
} else {
  Object.assign(state.requests[positionals[0] - 1], { baseRefName: values.base, body: readFileSync(0, 'utf8') });
}
writeFileSync(process.env.GH_STATE, JSON.stringify(state));

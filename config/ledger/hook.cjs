// Loaded into every Node process of a gate command. It has node:test, Vitest and Jest write their results to the ledger.
const { appendFileSync } = require('node:fs');
const { join } = require('node:path');

const [, program = '', ...args] = process.argv;
const fileFor = (format) => join(__dirname, 'results', `${process.pid}-${Date.now()}.${format}`);
const hasFlag = (name) => args.some((arg) => arg.startsWith(name));

// A runner that a test starts is that test's business.
if (!process.env.PILOT_LEDGER_BUSY) {
  if (process.env.NODE_TEST_CONTEXT) {
    followNodeTest();
  } else if (/\/vitest(\.mjs)?$/.test(program) && !/^(bench|list|init)$/.test(args[0]) && !hasFlag('--outputFile')) {
    const usual = hasFlag('--reporter') ? [] : ['--reporter=default'];
    addFlags(...usual, '--reporter=json', `--outputFile.json=${fileFor('jest')}`);
  } else if (
    /\/jest(\.js)?$|react-scripts\/scripts\/test(\.js)?$/.test(program) &&
    !hasFlag('--json') &&
    !hasFlag('--outputFile')
  ) {
    addFlags('--json', `--outputFile=${fileFor('jest')}`);
  } else if (/\/(npm(-cli)?|pnpm|yarn)(\.c?js)?$/.test(program)) {
    followScripts();
  }
}

/** A package script such as `NODE_OPTIONS=--experimental-vm-modules jest` would drop this hook. */
function followScripts() {
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const { args = [] } = options;
    if (args[1] === '-c') args[2] = args[2].replace(/^([^'"\\`]*\s)?NODE_OPTIONS=/, '$&"$NODE_OPTIONS "');
    return spawn.call(this, options);
  };
}

function addFlags(...flags) {
  process.env.PILOT_LEDGER_BUSY = '1';
  const end = process.argv.indexOf('--');
  process.argv.splice(end === -1 ? process.argv.length : end, 0, ...flags);
}

/** Each test file's process serializes its events for the runner, whichever reporter the command names. */
function followNodeTest() {
  process.env.PILOT_LEDGER_BUSY = '1';
  const { prototype } = require('node:v8').Serializer;
  const { writeValue } = prototype;
  const file = fileFor('lines');
  const names = [];
  prototype.writeValue = function (event) {
    const { name, nesting = 0, skip, todo, details } = event?.data ?? {};
    if (event?.type === 'test:start') names.splice(nesting, names.length, name);
    const hasEnded = event?.type === 'test:pass' || event?.type === 'test:fail';
    if (hasEnded && details?.type !== 'suite' && !skip && !todo) {
      const test = {
        suite: program,
        name: [...names.slice(0, nesting), name].join(' > '),
        passed: event.type === 'test:pass',
      };
      appendFileSync(file, `${JSON.stringify(test)}\n`);
    }
    return writeValue.call(this, event);
  };
}

import { describe, expect, it } from 'vitest';
import { withoutOversized } from '../../src/git/oversized.js';
import { expectRows, type Row, task } from './scene.js';

const shop = (commands = '') => `repo shop; put a.txt a; put lock v1; ${commands}\nsave`;
/** Committed before the attributes were, as in many old repositories. */
const UNNORMALISED = shop(String.raw`put dos.txt 'a\r\nb\r'; put run.bat 'a\r\nb'; put id.c '$Id: old $'; save
  put .gitattributes '* text\n*.bat eol=crlf\n*.c ident'; git add .gitattributes; git commit -qm Attributes; exit`);

/** What the agent does, and the change that must come of it. */
const PLAIN_ROWS: Row[] = [
  [
    'a file that is ignored and untracked',
    'echo lock >>.gitignore; git rm -q --cached lock',
    ['M .gitignore', 'D lock'],
  ],
  ['a file that is only ignored', 'echo lock >>.gitignore', ['M .gitignore']],
  ['a file that is only untracked', 'git rm -q --cached lock', []],
  ['an ignored file that is added by force', 'put lib/x.js x; git add -f lib', ['A lib/x.js']],
  ["the agent's own commits", 'put b.txt b; git mv a.txt c.txt; save; put b.txt c', ['D a.txt', 'A b.txt', 'A c.txt']],
  ['a new .git, beside a tracked file that is ignored', 'rm -rf .git; git init -q; git add .', []],
  [
    "litter that only the person's own patterns cover",
    'put notes/a.py x; put a.swp x; put try.js x; put b.txt b; test "$(git status -s)" = "?? b.txt"',
    ['A b.txt'],
  ],
  ['modes', 'chmod 600 a.txt; chmod +x lock', ['M lock']],
];
const CONVERTED_ROWS: Row[] = [
  ['files that are only touched', 'touch -d tomorrow *', []],
  ['line endings that git converts back', String.raw`put a.txt 'a\r'`, []],
  ['line endings that the agent mends', String.raw`put dos.txt 'a\nb'`, ['M dos.txt']],
  [
    'a new filter',
    "echo '*.txt filter=shout' >>.gitattributes; git config filter.shout.clean 'tr a A'; touch -d tomorrow *; git add .",
    ['M .gitattributes'],
  ],
];

describe("a task's commit", () => {
  it.each([
    [
      'ignored and untracked files',
      shop(String.raw`put lib/old.js x; save; put .gitignore lib/
        put .git/info/exclude '\357\273\277notes/\r'; put ~/.config/git/ignore '*.swp\ntry.js'`),
      PLAIN_ROWS,
    ],
    ['files that git would convert', UNNORMALISED, CONVERTED_ROWS],
    [
      'a core.excludesFile',
      shop("put ~/mine '*.bak'; git config --global core.excludesFile '~/mine'"),
      [['litter', 'put a.bak x', []]],
    ],
  ])('is right for %s', async (_, script, rows) => {
    await expectRows(await task(script), rows);
  });

  it("keeps an edited file's line endings as they were committed, and converts a new file's", async () => {
    const { agent, take } = await task(UNNORMALISED);
    await agent(String.raw`put dos.txt 'a\r\nc\r'; put new.bat 'a\r'`);
    const { read } = await take();
    expect([await read('dos.txt'), await read('new.bat')]).toEqual(['a\r\nc\r\n', 'a\n']);
  });

  it.each([
    ['with a commit', 'git add .; git -c user.name=T -c user.email=t@example.com commit -qm Start'],
    ['without one', ':'],
  ])('holds the files of a scaffold %s, once its .git is removed', async (_, finish) => {
    const { agent, take } = await task(shop());
    await agent(`repo app; put main.js x; ${finish}`);
    const first = await take();
    expect(first.found).toEqual(['unsafe_path app']);
    await first.rework();
    await agent('rm -rf app/.git');
    expect(await take()).toMatchObject({ changes: ['A app/main.js'], found: [] });
  });

  it('drops litter that a rework ignores, and keeps what was added by force', async () => {
    const { agent, take } = await task(shop('put .gitignore lib/'));
    await agent('put debug.log x; put lib/x.js x; git add -f lib');
    await (await take()).rework();
    await agent("echo '*.log' >>.gitignore");
    expect(await take()).toMatchObject({ changes: ['M .gitignore', 'A lib/x.js'], found: [] });
  });

  it('is offered without a file that is too large', async () => {
    const { agent, take, hub, start } = await task(shop());
    await agent('put b.txt b; head -c 11000000 /dev/zero | tee big >lock');
    const { tree, paths } = await withoutOversized(hub, start, (await take()).commit);
    expect(paths).toEqual(['big', 'lock']);
    expect(await hub.changedPaths(start, tree)).toEqual(['b.txt']);
  });
});

describe('what setup does', () => {
  const SETUP = "put lock v2; chmod +x a.txt; put 'made [1].js' x; put settings x; put deps/x.js x";

  it.each([true, false])("is nobody's work, and what it made lasts (it succeeds: %s)", async (succeeds) => {
    const { agent, take, setUp } = await task(shop());
    await setUp(SETUP, succeeds);
    const taken = await take();
    expect(taken).toMatchObject({ changes: [], found: [] });
    expect(await taken.rework()).toBe(succeeds ? 'digest' : '');
    expect(await agent("git status --short; cat 'made [1].js' deps/x.js")).toBe('x\nx');
  });

  it("leaves an interrupted agent's files and later edits to the agent", async () => {
    const { agent, take, setUp } = await task(shop());
    await agent('put b.txt b; put lock mine');
    await setUp(SETUP);
    await agent('put settings mine');
    const { changes, read } = await take();
    expect(changes).toEqual(['A b.txt', 'M lock', 'A settings']);
    expect(await read('lock')).toBe('mine\n');
  });

  it('is still not work after it was cut short, and does not carry one task into the next', async () => {
    const { agent, take, setUp, clone, start } = await task(shop());
    await expect(setUp(`${SETUP}; false`)).rejects.toThrow();
    await setUp(SETUP);
    await agent('put settings mine');
    await clone.checkOut({ commit: start, branch: 'next', checkoutKey: 'next' });
    expect((await take()).changes).toEqual([]);
    expect(await agent('cat settings')).toBe('x');
  });
});

describe('ignored_file', () => {
  const IGNORING = shop(String.raw`put web/src/cart.ts x; put web/app.js x; put shop/main.py x
    put .gitignore 'lib/\nbuild/\ndist/\nnode_modules/\n__pycache__/\n.cache/\ncoverage/\ntmp/\n*.log\n*.csv\nlocal.*\n_version.py\nweb/src/*.js'`);

  it('names each file that looks like work', async () => {
    const { agent, take } = await task(IGNORING);
    await agent(String.raw`put web/lib/x.js x; put web/src/build/plan.ts x; put shop/local.py x; put tools/lib/alone.rb x
      put web/app.js "import { x } from './lib/x.js';\nimport { plan } from '@/build/plan';"
      put docs/x.md x; put web/lib/look.css x; put web/index.html '<link href="lib/look.css">'
      put test/fixtures/rows.csv x; put shop/main.py "from .local import x\nopen('rows.csv')"`);
    const { found, findings } = await take();
    expect(found.map((each) => each.replace('ignored_file ', ''))).toEqual([
      'shop/local.py',
      'test/fixtures/rows.csv',
      'tools/lib/alone.rb',
      'web/lib/look.css',
      'web/lib/x.js',
      'web/src/build/plan.ts',
    ]);
    expect(findings[4]).toMatchObject({
      weight: 'review',
      message: expect.stringContaining('`lib/` in .gitignore'),
      evidence: ["web/app.js: import { x } from './lib/x.js';"],
    });
  });

  it('is silent on dependencies, caches, build output, scratch files and what setup made', async () => {
    const { agent, take, setUp } = await task(IGNORING);
    await setUp('put shop/lib/fetched.py x');
    await agent(String.raw`for path in node_modules/left/index.js shop/__pycache__/a.py .cache/a.js coverage/sorter.js \
        dist/out.js build/lib/shop/b.py tmp/try.py run.log out.csv local.js web/lib/cart.js web/lib/cart.d.ts \
        web/lib/chunk-1.js web/src/cart.js; do put $path x; done
      put shop/_version.py '# file generated by a build'; put shop/main.py 'from ._version import v\nimport shop.lib.fetched'
      put web/app.js "import 'left';\nimport '../dist/out.js';\nimport './lib/cart.js';\nimport './src/cart.js';"`);
    expect(await take()).toMatchObject({ changes: ['M shop/main.py', 'M web/app.js'], found: [] });
  });

  it('tells of work that a rework has come to ignore, and keeps it on the disk', async () => {
    const { agent, take } = await task(shop());
    await agent('put web/lib/x.js x');
    await (await take()).rework();
    await agent('put .gitignore lib/');
    await (await take()).rework();
    expect(await take()).toMatchObject({ changes: ['A .gitignore'], found: ['ignored_file web/lib/x.js'] });
  });

  it('stands through a rework and a new setup until it is settled, and is not held against the next task', async () => {
    const { agent, take, setUp, clone, start } = await task(IGNORING);
    await agent('put web/lib/x.js x; put web/lib/y.js y');
    await (await take()).rework();
    await setUp(':');
    await agent('git add --force web/lib/x.js');
    expect(await take()).toMatchObject({ changes: ['A web/lib/x.js'], found: ['ignored_file web/lib/y.js'] });
    await clone.checkOut({ commit: start, branch: 'next', checkoutKey: 'next' });
    expect(await take()).toMatchObject({ changes: [], found: [] });
  });
});
